BEGIN TRANSACTION;
CREATE TABLE audit (
    probe INTEGER NOT NULL, time INTEGER NOT NULL, label INTEGER NOT NULL, answer INTEGER NOT NULL,
    PRIMARY KEY (probe, time));
INSERT INTO "audit" VALUES(1,564062543434000000,2,2);
CREATE TABLE classes (
    code INTEGER NOT NULL UNIQUE, token TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
    colour TEXT NOT NULL, key TEXT NOT NULL, parent INTEGER NOT NULL);
INSERT INTO "classes" VALUES(0,'SW','Solar wind','#3d9be0','1',0);
INSERT INTO "classes" VALUES(1,'IF','Ion foreshock','#009e73','2',1);
INSERT INTO "classes" VALUES(2,'MSH','Magnetosheath','#f0b429','3',2);
INSERT INTO "classes" VALUES(3,'MSP','Magnetosphere','#d5480f','4',3);
INSERT INTO "classes" VALUES(-1,'UNK','Unknown','#b98ac0','5',-1);
INSERT INTO "classes" VALUES(4,'LOBE','Lobe','#882255','6',3);
CREATE TABLE decided (made INTEGER PRIMARY KEY REFERENCES provenance);
INSERT INTO "decided" VALUES(0);
CREATE TABLE edits (
    id INTEGER PRIMARY KEY, description TEXT NOT NULL,
    probe INTEGER NOT NULL, start INTEGER NOT NULL, stop INTEGER NOT NULL);
INSERT INTO "edits" VALUES(1,'Label 10 samples SW',1,564062469184000000,564062514184000000);
INSERT INTO "edits" VALUES(2,'Accept',1,564062514184000000,564062559184000000);
INSERT INTO "edits" VALUES(3,'Import list.csv',1,564062559184000000,564062604184000000);
INSERT INTO "edits" VALUES(4,'Label 10 samples UNK',1,564062604184000000,564062649184000000);
CREATE TABLE imported_notes (
    edit INTEGER NOT NULL, undone INTEGER NOT NULL, probe INTEGER NOT NULL,
    start INTEGER NOT NULL, stop INTEGER NOT NULL, text TEXT NOT NULL, author TEXT NOT NULL);
INSERT INTO "imported_notes" VALUES(3,0,1,564062559184000000,564062604184000000,'Quiet, and empty','ann');
CREATE TABLE labels (
    probe INTEGER NOT NULL, start INTEGER NOT NULL, stop INTEGER NOT NULL, code INTEGER NOT NULL,
    made INTEGER NOT NULL REFERENCES provenance, added_by INTEGER NOT NULL, removed_by INTEGER,
    PRIMARY KEY (probe, start, added_by)) WITHOUT ROWID;
INSERT INTO "labels" VALUES(1,564062469184000000,564062514184000000,0,0,1,NULL);
INSERT INTO "labels" VALUES(1,564062514184000000,564062559184000000,2,1,2,NULL);
INSERT INTO "labels" VALUES(1,564062559184000000,564062604184000000,4,2,3,NULL);
INSERT INTO "labels" VALUES(1,564062604184000000,564062649184000000,-1,3,4,NULL);
CREATE TABLE layers (sha256 TEXT PRIMARY KEY, content BLOB NOT NULL);
INSERT INTO "layers" VALUES('ab12',X'6C61796572');
CREATE TABLE models (
    sha256 TEXT PRIMARY KEY, name TEXT NOT NULL, suffix TEXT NOT NULL, content BLOB NOT NULL);
INSERT INTO "models" VALUES('9a129038d9a00aed0cf6a7ea059ca50a813449061ab87848cf1a13eafdf33b2c','mine','.keras',X'77656967687473');
CREATE TABLE notes (
    probe INTEGER NOT NULL, start INTEGER NOT NULL, stop INTEGER NOT NULL,
    text TEXT NOT NULL, author TEXT NOT NULL, UNIQUE (probe, start, stop, text));
INSERT INTO "notes" VALUES(1,564062559184000000,564062604184000000,'Quiet, and empty','ann');
CREATE TABLE provenance (
    id INTEGER PRIMARY KEY, origin INTEGER NOT NULL, source TEXT NOT NULL,
    author TEXT NOT NULL, made_at TEXT NOT NULL);
INSERT INTO "provenance" VALUES(0,0,'','ann','2027-01-02T19:32:01');
INSERT INTO "provenance" VALUES(1,1,'mine (9a129038d9a0)','ann','2027-01-02T19:32:01');
INSERT INTO "provenance" VALUES(2,2,'list.csv','ann','2027-01-02T19:32:01');
INSERT INTO "provenance" VALUES(3,0,'','ann','2027-01-02T19:32:01');
CREATE TABLE reference_tracks (
    name TEXT PRIMARY KEY, probe INTEGER NOT NULL, classes TEXT NOT NULL,
    intervals BLOB NOT NULL, markers BLOB NOT NULL, kinds TEXT NOT NULL,
    note_spans BLOB NOT NULL, notes TEXT NOT NULL);
INSERT INTO "reference_tracks" VALUES('list',1,'[[0, "SW", "Solar wind", "#3d9be0", "1", 0], [1, "IF", "Ion foreshock", "#009e73", "2", 1], [2, "MSH", "Magnetosheath", "#f0b429", "3", 2], [3, "MSP", "Magnetosphere", "#d5480f", "4", 3], [-1, "UNK", "Unknown", "#b98ac0", "5", -1], [4, "LOBE", "Lobe", "#882255", "6", 3]]',X'009442B7E8F3D30700167831F3F3D3070400000000',X'','[]',X'009442B7E8F3D30700167831F3F3D307','["Quiet, and empty"]');
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('roots','["data"]');
INSERT INTO "settings" VALUES('folder','"/projects/example"');
INSERT INTO "settings" VALUES('simulated','true');
INSERT INTO "settings" VALUES('head','3');
CREATE TABLE skipped (
    probe INTEGER NOT NULL, start INTEGER NOT NULL, stop INTEGER NOT NULL,
    PRIMARY KEY (probe, start, stop));
INSERT INTO "skipped" VALUES(1,564062469184000000,564062529184000000);
CREATE TABLE verdicts (
    probe INTEGER NOT NULL, time INTEGER NOT NULL, kind TEXT NOT NULL, direction INTEGER NOT NULL,
    verdict TEXT NOT NULL, exact INTEGER NOT NULL, PRIMARY KEY (probe, time, kind, direction));
INSERT INTO "verdicts" VALUES(1,564062514184000000,'bow_shock',1,'confirmed',1);
CREATE INDEX labels_added ON labels (added_by);
CREATE INDEX labels_removed ON labels (removed_by) WHERE removed_by IS NOT NULL;
CREATE INDEX imported_notes_edit ON imported_notes (edit, undone);
CREATE TRIGGER imported_notes_follow AFTER INSERT ON settings
    WHEN NEW.key = 'head' BEGIN
        DELETE FROM notes WHERE (probe, start, stop, text) IN (
            SELECT probe, start, stop, text FROM imported_notes
            WHERE edit = NEW.value + 1 AND undone = 0);
        UPDATE imported_notes SET undone = 1 WHERE edit = NEW.value + 1 AND undone = 0;
        INSERT OR IGNORE INTO notes SELECT probe, start, stop, text, author FROM imported_notes
            WHERE edit = NEW.value + 0 AND undone = 1;
        UPDATE imported_notes SET undone = 0 WHERE edit = NEW.value + 0 AND undone = 1;
    END;
CREATE TRIGGER imported_notes_forget AFTER DELETE ON edits BEGIN
        DELETE FROM imported_notes WHERE edit = OLD.id;
    END;
COMMIT;
PRAGMA user_version = 1;
