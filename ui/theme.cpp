#include "ui/theme.h"

#include "base/installation.h"

#include <QApplication>
#include <QFontDatabase>
#include <QPalette>

namespace crossings::ui {
namespace {

constexpr auto styleSheet = R"(
* { font-family: "Open Sans"; font-size: @sizepx; }
QPlainTextEdit { font-family: "Source Code Pro"; font-size: @codepx; border: none; background: @card; }
QFrame[card="true"] { background: @card; border: 1px solid @border; border-radius: 8px; }
QLabel[role="eyebrow"] { color: @muted; font-weight: 600; font-size: @smallpx; }
QLabel[role="done"] { color: #009e73; font-weight: 600; font-size: @smallpx; }
QLabel[role="muted"] { color: @muted; }
QLabel[role="heading"] { font-weight: 600; }
QLabel[role="title"] { font-weight: 600; font-size: @largepx; }
QLabel[role="beat"] { font-weight: 600; font-size: @beatpx; }
QLabel[role="prose"] { font-size: @prosepx; }
QLabel[role="verdict"] { font-size: @prosepx; font-weight: 600; border-left: 3px solid @accent; padding-left: 4px; }
QLabel[role="code"] { font-family: "Source Code Pro"; font-size: @codepx; background: @highlight; border-radius: 6px; padding: 6px; }
QLabel[role="banner"] { font-weight: 600; font-size: @bannerpx; }
QLabel[role="error"] { color: @danger; font-weight: 600; }
QPushButton, QComboBox, QLineEdit { background: @card; border: 1px solid @border; border-radius: 6px; padding: 4px 10px; }
#sceneBar QPushButton, #sceneBar QComboBox, #stripRow QPushButton, #transport QPushButton, #transport QComboBox { padding: 1px 8px; }
#sceneBar QTabBar::tab { padding: 1px 8px; }
QPushButton:hover { background: @box; }
QPushButton:focus, QComboBox:focus, QLineEdit:focus { border-color: @accent; }
QPushButton:checked { background: @text; color: @card; border-color: @text; }
QPushButton:checked:focus { border: 2px solid @accent; padding: 3px 9px; }
QPushButton[chosen="true"], QPushButton[state="chosen"] { background: @highlight; border-color: @text; }
QPushButton[state="right"] { border: 2px solid #009e73; }
QPushButton[state="wrong"] { border: 2px solid @danger; }
QPushButton#tile { padding: 0; border-radius: 8px; }
QPushButton#tile:hover, QPushButton#tile:focus { border: 2px solid @accent; }
QPushButton#start { font-size: @largepx; padding: 8px 22px; }
QScrollArea#course { background: transparent; }
QPushButton:disabled { color: @muted; background: transparent; }
QPushButton[role="primary"] { background: #0072b2; border-color: #0072b2; color: white; font-weight: 600; }
QPushButton[role="primary"]:focus { border-color: @text; }
QPushButton[role="primary"]:disabled { background: @box; border-color: @border; color: @muted; }
QPushButton[role="icon"] { border-color: transparent; padding: 4px 6px; }
QPushButton[role="icon"]:focus { border-color: @accent; }
QComboBox { padding: 2px 8px; combobox-popup: 0; }
QComboBox::drop-down { border: none; width: 0; }
QTabWidget::pane { border: none; border-top: 1px solid @border; }
QTabBar::tab { color: @muted; padding: 5px 8px; border: none; border-bottom: 2px solid transparent; }
QTabBar::tab:selected { color: @text; border-bottom-color: @text; }
QTabBar::tab:selected:focus { border-bottom-color: @accent; }
QListWidget::indicator:unchecked { border: 1px solid @muted; border-radius: 2px; }
QTableView, QListWidget, QScrollArea { border: none; background: @card; }
QHeaderView { background: @card; }
QHeaderView::section { background: @card; color: @muted; border: none; border-bottom: 1px solid @border; padding: 2px 5px; }
QScrollBar { background: transparent; width: 10px; height: 10px; }
QScrollBar::handle { background: @border; border-radius: 3px; margin: 2px; min-width: 24px; min-height: 24px; }
QScrollBar::add-line, QScrollBar::sub-line, QScrollBar::add-page, QScrollBar::sub-page { background: none; width: 0; height: 0; }
QAbstractScrollArea::corner { background: transparent; }
QSplitter::handle { background: transparent; }
QToolTip { background: @card; color: @text; border: 1px solid @muted; padding: 4px; }
)";

} // namespace

const Theme& Theme::get(bool dark) {
    static const Theme light{false,    0xf1f3f8, 0xffffff, 0xf4f6fa, 0xcdd4e0,
                             0x1b2130, 0x596377, 0x0072b2, 0xc2330a, 0xfff1c2};
    static const Theme night{true,     0x11151c, 0x1b212c, 0x262e3d, 0x404b60,
                             0xe9edf4, 0xa3adbf, 0x56b4e9, 0xff8f70, 0x4a4220};
    return dark ? night : light;
}

QColor colorOf(analysis::Tint tint) {
    // Okabe and Ito's palette, with some of Paul Tol's; the two directions of a pipe share a hue.
    static const std::vector<QRgb> boundaries{0x0072b2, 0x56b4e9, 0xe69f00, 0x7a8494, 0x009e73, 0xd55e00,
                                              0xaa4499, 0xe78ac3, 0x6f5bd0, 0xb3a5f0, 0x999933, 0x8c6d31};
    static const std::vector<QRgb> sparkPhases{0x80b1d3, 0xfb8072, 0xb8b8c4, 0xfdb462,
                                               0xb3de69, 0xffed6f, 0xbc80bd, 0x8dd3c7};
    static const std::vector<QRgb> series{0xee7733, 0x0077bb, 0x009988, 0xee3377,
                                          0x33bbee, 0x999999, 0xddaa33, 0x8866cc};
    static const std::vector<QRgb> roles{0x7a8494, 0x8866cc, 0x0077bb, 0xe69f00, 0xd5dae3, 0x009e73, 0xcc5588};
    const auto& colors = *std::array{&series, &boundaries, &sparkPhases, &roles}.at(std::to_underlying(tint.palette));
    const std::array shades{100, 170, 65}; // for the second and third time round the palette
    return QColor(colors[tint.index % colors.size()]).darker(shades.at(tint.index / colors.size() % shades.size()));
}

QColor colorOf(trace::Boundary boundary) {
    return colorOf(analysis::Tint::of(boundary));
}

QColor inkOn(const QColor& fill) {
    return (0.299 * fill.redF()) + (0.587 * fill.greenF()) + (0.114 * fill.blueF()) > 0.55 ? QColor(0x14181f)
                                                                                           : Qt::white;
}

QColor faded(QColor color, double opacity) {
    color.setAlphaF(static_cast<float>(opacity));
    return color;
}

void loadFonts() {
    for (const char* name : {"OpenSans-Regular.ttf", "OpenSans-SemiBold.ttf", "OpenSans-Bold.ttf",
                             "OpenSans-Italic.ttf", "SourceCodePro-Regular.ttf"}) {
        QFontDatabase::addApplicationFont(QString::fromStdString((installation::fonts() / name).string()));
    }
}

QFont textFont(double pixels, bool bold, bool mono) {
    QFont font(mono ? "Source Code Pro" : "Open Sans");
    font.setPixelSize(std::max(qRound(pixels), 1));
    font.setWeight(bold ? QFont::DemiBold : QFont::Normal);
    font.setHintingPreference(QFont::PreferNoHinting); // so that text is as wide on paper as on screen
    font.setStyleStrategy(QFont::NoSubpixelAntialias);
    return font;
}

void applyTheme(const Theme& theme, int fontPixels, int smallestPixels) {
    QPalette palette(theme.box, theme.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, theme.text);
        palette.setColor(QPalette::Disabled, role, theme.muted);
    }
    palette.setColor(QPalette::Base, theme.card);
    palette.setColor(QPalette::AlternateBase, theme.box);
    palette.setColor(QPalette::PlaceholderText, theme.muted);
    palette.setColor(QPalette::Highlight, theme.accent);
    palette.setColor(QPalette::Accent, theme.accent);
    palette.setColor(QPalette::HighlightedText, inkOn(theme.accent));
    QApplication::setPalette(palette);
    QString sheet = styleSheet;
    for (const auto& [name, color] : {std::pair("@card", theme.card),
                                      {"@box", theme.box},
                                      {"@border", theme.border},
                                      {"@text", theme.text},
                                      {"@muted", theme.muted},
                                      {"@accent", theme.accent},
                                      {"@highlight", theme.highlight},
                                      {"@danger", theme.danger}}) {
        sheet.replace(name, color.name());
    }
    const double prose = smallestPixels > 0 ? 1 : 1.23; // type that is large already needs no more
    for (const auto& [name, scale] : {std::pair("@size", 1.0),
                                      {"@small", 0.85},
                                      {"@code", 0.92},
                                      {"@large", 1.25},
                                      {"@prose", prose},
                                      {"@beat", 1.25 * prose},
                                      {"@banner", 2.0}}) {
        sheet.replace(name, QString::number(std::max(qRound(fontPixels * scale), smallestPixels)));
    }
    qApp->setStyleSheet(sheet);
}

} // namespace crossings::ui
