#pragma once

#include "ui/editor/highlighter.h"
#include "ui/editor/marks.h"
#include "ui/player.h"

#include <QPlainTextEdit>

namespace crossings::ui {

/// Python text, with a gutter of line numbers and of the bytes that each line sent, or the scanner's marks.
class CodeEditor : public QPlainTextEdit {
public:
    CodeEditor(Player& player, Marks& marks);

    /// Exactly as typed; toPlainText would turn a no-break space inside a string into a plain one.
    std::string source() const;
    void goToLine(int line);
    /// Selects it everywhere; or while a class is guessing, suspects it.
    void chooseLine(int line);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    void refresh();
    bool showsBytes() const { return matchesRun_ == true && marks_.mode() != Marks::Mode::Guessing; }
    std::string explainLine(int line) const;
    void placeGutter();
    void paintGutter();
    int lineAt(int y) const;

    Player& player_;
    Marks& marks_;
    QWidget* gutter_;
    PythonHighlighter* highlighter_;
    /// Whether the text is that of the run on show, so that its line numbers still hold; unset after a change.
    std::optional<bool> matchesRun_;
    std::tuple<int, int, const Theme*, std::set<int>, Marks::Mode> lit_;
};

/// A script's bytes as the editor holds them: without a byte-order mark, and with plain line feeds.
QString editorText(std::string_view source);

} // namespace crossings::ui
