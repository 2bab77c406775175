"""The keys, and how to tell the classes apart."""

from html import escape
from importlib.metadata import version
from typing import Final

from PyQt6.QtCore import QSize
from PyQt6.QtWidgets import QMessageBox, QTabWidget, QTextBrowser

from app.window.editing.gestures import MOUSE_HELP
from app.window.shell import Shell
from app.window.widgets import theme
from labeler.classes import RUBRIC, TOKENS

_STEPS: Final = """
<h3>Look at a page, correct it, and mark it as checked</h3>
<ol>
<li><p><b>Space</b> opens the next page that is not checked. The Model row shows what is proposed.
</p></li>
<li><p>Look at the page. The Spots row marks what deserves a closer look, and <b>J</b> zooms to each
spot in turn.</p></li>
<li><p>Where a proposal is wrong, press the right class's key and drag across any panel.</p></li>
<li><p><b>Return</b> makes the whole page checked, and opens the next. <b>Ctrl+Z</b> undoes
that.</p></li>
</ol>
<p>If you correct the same error on many pages, press <b>Ctrl+L</b>. The proposals learn from your
corrections, and you see what would change before it does.</p>
<p><b>Ctrl+D</b> shows all days on one sheet. The Pages tab limits the review to a part of the data,
or puts the most doubtful pages first.</p>
<p>On macOS, Ctrl is ⌘.</p>
"""


def add_help(window: Shell) -> None:
    sheet = window.add_view(
        "Help",
        "Keys and classes",
        lambda: HelpSheet(window),
        "F1 ?",
        icon="mdi6.help-circle-outline",
    )
    window.menus.add_tool(95, sheet)
    about = (
        f"<h3>MMS Labeler {version('mms-labeler')}</h3>"
        "<p>The method is that of Olshevsky et al. 2021, <i>Automated classification of plasma "
        "regions using 3D particle energy distributions</i>, JGR Space Physics 126.</p>"
        "<p>Free software under the GNU General Public License, version 3.</p>"
    )
    window.menus.add(
        "Help", "About", lambda: QMessageBox.about(window, "MMS Labeler", about), group=90
    )


class HelpSheet(QTabWidget):
    def __init__(self, window: Shell) -> None:
        super().__init__()
        self._window = window
        self._keys, self._classes = QTextBrowser(), QTextBrowser()
        steps = QTextBrowser()
        steps.setHtml(_STEPS)
        self.addTab(self._keys, "&Keys")
        self.addTab(self._classes, "&Classes")
        self.addTab(steps, "&Reviewing")
        window.session.classes_changed.connect(self._write)
        self._write()

    def sizeHint(self) -> QSize:
        return QSize(1100, 640)

    def _write(self) -> None:
        sections = {"Mouse": list(MOUSE_HELP.items())} | {
            menu: [(" or ".join(e.keys), e.title.replace("&&", "&")) for e in entries]
            for menu, entries in self._window.menus.with_keys().items()
        }
        rows = [
            row
            for title, pairs in sections.items()
            for row in (
                f"<tr><td colspan=2><h3>{title}</h3></td></tr>",
                *(
                    f"<tr><td><b>{escape(k)}</b>&emsp;</td><td>{escape(t)}</td></tr>"
                    for k, t in pairs
                ),
            )
        ]
        half = min(
            (number for number, row in enumerate(rows) if "<h3>" in row),
            key=lambda number: abs(number - len(rows) / 2),
        )
        columns = "".join(
            f"<td width='50%'><table cellspacing=4>{''.join(part)}</table></td>"
            for part in (rows[:half], rows[half:])
        )
        self._keys.setHtml(f"<table width='100%'><tr>{columns}</tr></table>")
        self._classes.setHtml(self._rubric())

    def _rubric(self) -> str:
        heads = "<th>Key</th><th colspan=2>Class</th><th>In the ions</th><th>Includes</th>"
        rows = [f"<tr>{heads}</tr>".replace("<th", "<th align=left")]
        for each in self._window.session.classes:
            look, includes = RUBRIC.get(each.code, (f"Counts as {TOKENS[each.parent]}.", ""))
            swatch = (
                f"bgcolor='{each.colour}' style='color: {theme.foreground_on(each.colour).name()}'"
            )
            rows.append(
                f"<tr><td>{escape(each.key)}</td><td {swatch}><b>{escape(each.token)}</b></td>"
                f"<td>{escape(each.name)}</td><td>{look}</td><td>{includes}</td></tr>"
            )
        return (
            f"<table cellpadding=8 cellspacing=3>{''.join(rows)}</table>"
            "<p>In the 3D view by energy and angle, the solar wind is "
            " one small, bright spot on the line to the Sun, "
            "with a fainter one of alphas above it. The foreshock adds a cloud above or beside "
            "that spot. The sheath is a large, bright body in the middle energies, and the "
            "magnetosphere a faint layer at the top.</p>"
            "<p>In the field, the solar wind is weak and smooth, the foreshock has large waves, "
            "the sheath is stronger and turbulent, and the magnetosphere strong and steady.</p>"
            "<p>Unlabelled is not UNK: UNK says that somebody looked. Hatched labels are "
            "not checked yet.</p>"
        )
