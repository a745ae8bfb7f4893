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
    /// The selected lines, or else the cell that holds the cursor.
    Cell currentCell() const;
    void goToNextCell();
    /// Selects it everywhere; or while a class is guessing, suspects it.
    void chooseLine(int line);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    void refresh();
    /// The line's number in the run on show; 0 if it is no part of it, or has changed.
    int runLineOf(int line) const;
    int lineOfRunLine(int runLine) const;
    void matchRun();
    bool showsBytes(int line) const { return runLineOf(line) > 0 && marks_.mode() != Marks::Mode::Guessing; }
    std::string explainLine(int line) const;
    void placeGutter();
    void paintGutter();
    int lineAt(int y) const;

    Player& player_;
    Marks& marks_;
    QWidget* gutter_;
    PythonHighlighter* highlighter_;
    std::optional<std::vector<int>> runLines_; ///< Unset after a change.
    std::size_t cellsMatched_ = 0;
    std::tuple<int, int, const Theme*, std::set<int>, Marks::Mode> lit_;
};

} // namespace crossings::ui
