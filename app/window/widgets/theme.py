"""Light and dark colours. Widgets read them from the application's palette."""

import gc
from typing import Final

from PyQt6.QtCore import QLocale, QSettings, Qt
from PyQt6.QtGui import QColor, QFont, QPalette
from PyQt6.QtWidgets import QApplication

from labeler import folders

_Role = QPalette.ColorRole
_COLOURS: Final = {
    (_Role.Window, _Role.Button): ("#f2f3f5", "#23262b"),
    (_Role.Base, _Role.ToolTipBase, _Role.Light): ("#ffffff", "#16181c"),
    (_Role.AlternateBase, _Role.Midlight): ("#eceef1", "#262a30"),
    (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText): ("#1d2127", "#e3e6ea"),
    (_Role.PlaceholderText,): ("#68707c", "#949ca8"),
    (_Role.Mid, _Role.Dark, _Role.Shadow): ("#c4c9d1", "#454b55"),
    (_Role.Highlight, _Role.Accent, _Role.Link): ("#2f6fd0", "#5b96ee"),
    (_Role.HighlightedText,): ("#ffffff", "#0e1013"),
}
_STYLE: Final = """
QToolBar { border: 0; border-bottom: 1px solid palette(mid); padding: 2px; spacing: 2px; }
QStatusBar { border-top: 1px solid palette(mid); }
QStatusBar::item { border: 0; }
QSplitter::handle { background: palette(mid); }
QTabBar[flat="true"]::tab { border: 0; border-bottom: 2px solid transparent; padding: 4px 8px 3px;
    color: palette(placeholder-text); }
QTabBar[flat="true"]::tab:hover, QTabBar[flat="true"]::tab:focus { background: palette(midlight); }
QTabBar[flat="true"]::tab:selected { border-color: palette(highlight); color: palette(text); }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
"""
_DARK_STYLE: Final = """
QCheckBox::indicator:unchecked { border: 1px solid palette(placeholder-text); }
QMenu { background: palette(window); border: 1px solid palette(mid); }
QMenu::item:selected { background: palette(highlight); color: palette(highlighted-text); }
QMenu::separator { height: 1px; margin: 3px 6px; background: palette(mid); }
QLineEdit { border: 1px solid palette(mid); border-radius: 2px; padding: 2px; }
QLineEdit:focus { border-color: palette(highlight); }
QToolBar > QToolButton:checked { background: palette(mid); border: 0; border-radius: 3px; }
QToolBarExtension,
QFileDialog QToolButton:enabled { background: palette(placeholder-text); border-radius: 2px; }
"""
"""Fusion draws these dark, whatever the palette."""


def settings() -> QSettings:
    """What belongs to the person rather than to a project, such as the window's size."""
    return QSettings(str(folders.settings() / "window.ini"), QSettings.Format.IniFormat)


def is_dark() -> bool:
    hints = QApplication.styleHints()
    desktop = hints is not None and hints.colorScheme() == Qt.ColorScheme.Dark
    return bool(settings().value("dark", desktop, bool))


def set_dark(dark: bool) -> None:
    settings().setValue("dark", dark)
    apply()


def apply() -> None:
    application, dark, palette = QApplication.instance(), is_dark(), QPalette()
    assert isinstance(application, QApplication)
    for roles, pair in _COLOURS.items():
        for role in roles:
            palette.setColor(role, QColor(pair[dark]))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(("#a0a6b0", "#626974")[dark]))
    # Numbers are typed and shown as they are in the files, whatever the desktop's locale.
    QLocale.setDefault(QLocale.c())
    if application.allWidgets():
        # A closed window's plots leave menus behind. Freed while Qt restyles them, they crash it.
        gc.collect()
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(_STYLE + _DARK_STYLE if dark else _STYLE)


def background() -> QColor:
    """The background of plots."""
    return QApplication.palette().color(_Role.Base)


def foreground() -> QColor:
    return QApplication.palette().color(_Role.Text)


def faint_foreground() -> QColor:
    return QApplication.palette().color(_Role.PlaceholderText)


def rule() -> QColor:
    """Frames and axes."""
    return QApplication.palette().color(_Role.Mid)


def grid() -> QColor:
    return QApplication.palette().color(_Role.AlternateBase)


def accent() -> QColor:
    return QApplication.palette().color(_Role.Highlight)


def translucent(colour: QColor | str, opacity: float) -> QColor:
    faded = QColor(colour)
    faded.setAlphaF(opacity)
    return faded


def foreground_on(colour: QColor | str) -> QColor:
    """Black or white, whichever reads better on a colour."""
    red, green, blue = QColor(colour).red(), QColor(colour).green(), QColor(colour).blue()
    return QColor("#111111" if 0.299 * red + 0.587 * green + 0.114 * blue > 125 else "#ffffff")


def small_font() -> QFont:
    """For plots."""
    font = QApplication.font()
    font.setPointSizeF(font.pointSizeF() * 0.9)
    return font
