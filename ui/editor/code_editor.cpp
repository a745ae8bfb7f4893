#include "ui/editor/code_editor.h"

#include "base/text.h"
#include "ui/editor/gutter.h"
#include "ui/editor/hanging_lines.h"
#include "ui/inspector.h"
#include "ui/widgets.h"

#include <QHelpEvent>
#include <QTextBlock>
#include <QToolTip>

namespace crossings::ui {

CodeEditor::CodeEditor(Player& player, Marks& marks)
    : player_(player), marks_(marks), gutter_(new QWidget(this)),
      highlighter_(new PythonHighlighter(hangWrappedLines(*this))) {
    setAccessibleName("Script");
    setAccessibleDescription("Press Escape to leave the editor.");
    setObjectName("editor");
    setPlaceholderText("Type or paste a PySpark script, and press Run.");
    gutter_->installEventFilter(this);
    connect(this, &QPlainTextEdit::updateRequest, gutter_, qOverload<>(&QWidget::update));
    connect(this, &QPlainTextEdit::textChanged, this, [this] {
        runLines_.reset();
        refresh();
    });
    connect(document(), &QTextDocument::contentsChange, this, [this] { marks_.rescan(source()); });
    connect(&marks, &Marks::changed, this, &CodeEditor::refresh, Qt::QueuedConnection);
    connect(&player, &Player::shown, this, [this] { runLines_.reset(); });
    player.follow(this, [this] {
        highlighter_->setDark(player_.theme().dark);
        refresh();
    });
}

std::string CodeEditor::source() const {
    return document()->toRawText().replace(QChar::ParagraphSeparator, '\n').toStdString();
}

void CodeEditor::goToLine(int line) {
    if (const QTextBlock block = document()->findBlockByNumber(line - 1); block.isValid()) {
        setTextCursor(QTextCursor(block));
        centerCursor();
    }
}

// A cell is found by its text, wherever later edits have moved it.
void CodeEditor::matchRun() {
    const trace::Recording& recording = player_.replay()->recording();
    const auto lines = split(source(), '\n');
    auto& numbers = runLines_.emplace(lines.size());
    cellsMatched_ = recording.cells.size();
    if (!player_.replay()->isEmpty() && plainLines(recording.run.source) == source()) {
        std::ranges::iota(numbers, 1);
        return;
    }
    for (const trace::CellRun& cell : recording.cells) {
        const auto wanted = split(cell.source, '\n');
        const auto unmoved = lines | std::views::drop(cell.line - 1) | std::views::take(wanted.size());
        const auto first =
            std::ranges::equal(unmoved, wanted) ? unmoved.begin() : std::ranges::search(lines, wanted).begin();
        std::ranges::iota(numbers | std::views::drop(first - lines.begin()) | std::views::take(wanted.size()),
                          cell.line);
    }
}

int CodeEditor::runLineOf(int line) const {
    return runLines_ && line <= std::ssize(*runLines_) ? runLines_->at(line - 1) : 0;
}

int CodeEditor::lineOfRunLine(int runLine) const {
    const auto found = std::ranges::find(*runLines_, runLine);
    return runLine == 0 || found == runLines_->end() ? 0 : int(found - runLines_->begin()) + 1;
}

Cell CodeEditor::currentCell() const {
    const QTextCursor cursor = textCursor();
    const int first = document()->findBlock(cursor.selectionStart()).blockNumber();
    if (cursor.hasSelection()) {
        const int last = document()->findBlock(cursor.selectionEnd() - 1).blockNumber();
        return {first + 1,
                join({std::from_range, split(source(), '\n') | std::views::take(last + 1) | std::views::drop(first)},
                     "\n")};
    }
    const auto cells = cellsOf(source());
    return cells.empty() ? Cell() : *std::prev(std::ranges::upper_bound(cells, first + 1, {}, &Cell::line));
}

void CodeEditor::goToNextCell() {
    const auto cells = cellsOf(source());
    const auto next = std::ranges::upper_bound(cells, textCursor().blockNumber() + 1, {}, &Cell::line);
    if (next != cells.end()) {
        return goToLine(std::min(next->line + 1, blockCount()));
    }
    moveCursor(QTextCursor::End);
    if (!isReadOnly() && isNotebook(source())) {
        insertPlainText(textCursor().atBlockStart() ? "\n# %%\n" : "\n\n# %%\n");
    }
}

void CodeEditor::refresh() {
    const trace::Recording& recording = player_.replay()->recording();
    if (!runLines_ || cellsMatched_ != recording.cells.size()) {
        matchRun();
    }
    const int selected = lineOfRunLine(player_.selection().line);
    const int failed = lineOfRunLine(recording.hasFailed() ? recording.ending()->line : 0);
    if (const auto before = std::exchange(lit_, {selected, failed, &player_.theme(), marks_.guesses(), marks_.mode()});
        before != lit_) {
        QList<QTextEdit::ExtraSelection> marks;
        std::vector lines{std::pair(selected, player_.theme().highlight),
                          std::pair(failed, faded(player_.theme().danger, 0.22))};
        std::ranges::for_each(marks_.guesses(), [&](int line) {
            const bool innocent = marks_.mode() == Marks::Mode::Revealed && marks_.on(line).empty();
            lines.emplace_back(
                line, faded(innocent ? player_.theme().muted : player_.theme().accent, innocent ? 0.14 : 0.25));
        });
        for (const auto& [line, color] : lines) {
            if (const QTextBlock block = document()->findBlockByNumber(line - 1); block.isValid()) {
                auto& mark = marks.emplaceBack(QTextCursor(block));
                mark.cursor.movePosition(QTextCursor::NextBlock, QTextCursor::KeepAnchor);
                mark.format.setBackground(color);
                mark.format.setProperty(QTextFormat::FullWidthSelection, true);
            }
        }
        setExtraSelections(marks);
        if (const int line = failed != std::get<1>(before) ? failed : selected;
            line > 0 && textCursor().blockNumber() != line - 1) {
            goToLine(line);
        }
    }
    placeGutter();
    gutter_->update();
}

void CodeEditor::placeGutter() {
    const int numbers = fontMetrics().horizontalAdvance(QString::number(std::ranges::fold_left(
                            runLines_.value_or(std::vector<int>()), std::max(blockCount(), 10), std::ranges::max))) +
                        10;
    const int width = numbers + int(chipWidth(player_.scene()));
    if (viewportMargins().left() != width) {
        setViewportMargins(width, 0, 0, 0);
    }
    gutter_->setGeometry(contentsRect().left(), contentsRect().top(), width, contentsRect().height());
}

void CodeEditor::paintGutter() {
    const Scene scene = player_.scene();
    QPainter painter(gutter_);
    painter.fillRect(gutter_->rect(), scene.theme->card);
    std::vector<Spot> spots;
    const Canvas canvas(painter, scene, spots);
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const QRectF line(0, blockBoundingGeometry(block).translated(contentOffset()).top(), gutter_->width() - 6,
                          fontMetrics().height());
        if (line.top() > height()) {
            break;
        }
        const int number = block.blockNumber() + 1;
        if (startsCell(block.text().left(20).toStdString())) {
            canvas.line(line.topLeft(), line.topRight(), scene.theme->muted);
        }
        // A cell that was edited has later numbers in its session, and those are what messages use.
        canvas.text(line, std::to_string(runLineOf(number) > 0 ? runLineOf(number) : number),
                    {.size = 0.85, .muted = true, .align = Qt::AlignRight});
        const QRectF chip(0, line.top(), chipWidth(scene), line.height() - 4);
        if (!showsBytes(number) || !paintMeasured(canvas, chip, runLineOf(number))) {
            paintMarks(canvas, chip, marks_.on(number));
        }
    }
}

std::string CodeEditor::explainLine(int line) const {
    std::string words = showsBytes(line) ? explain(player_.scene(), {.line = runLineOf(line)}).asText() : "";
    for (const trace::Mark& mark : marks_.on(line)) {
        words += (words.empty() ? "" : "\n") + mark.message;
    }
    return words;
}

void CodeEditor::chooseLine(int line) {
    if (marks_.mode() == Marks::Mode::Guessing) {
        marks_.toggleGuess(line);
    } else if (runLineOf(line) > 0) {
        player_.select({.line = runLineOf(line)});
    }
}

int CodeEditor::lineAt(int y) const {
    return cursorForPosition({0, y}).blockNumber() + 1;
}

bool CodeEditor::eventFilter(QObject* watched, QEvent* event) {
    if (watched == gutter_ && event->type() == QEvent::Paint) {
        paintGutter();
    } else if (watched == gutter_ && event->type() == QEvent::MouseButtonPress) {
        chooseLine(lineAt(static_cast<QMouseEvent*>(event)->pos().y()));
    } else if (watched == gutter_ && event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), tooltip(explainLine(lineAt(help->y()))), gutter_);
    } else {
        return QPlainTextEdit::eventFilter(watched, event);
    }
    return true;
}

void CodeEditor::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    placeGutter();
}

void CodeEditor::mouseReleaseEvent(QMouseEvent* event) {
    QPlainTextEdit::mouseReleaseEvent(event);
    if (!textCursor().hasSelection()) {
        chooseLine(textCursor().blockNumber() + 1);
    }
}

void CodeEditor::keyPressEvent(QKeyEvent* event) {
    const QString line = textCursor().block().text().left(textCursor().positionInBlock());
    if (event->key() == Qt::Key_Tab && !isReadOnly() && !textCursor().hasSelection()) {
        insertPlainText(QString(4 - (line.size() % 4), ' '));
    } else if (event->key() == Qt::Key_Tab || event->key() == Qt::Key_Backtab) {
        QTextCursor cursor = textCursor();
        const int last =
            document()->findBlock(std::max(cursor.selectionEnd() - 1, cursor.selectionStart())).blockNumber();
        cursor.beginEditBlock();
        for (QTextBlock block = document()->findBlock(cursor.selectionStart());
             !isReadOnly() && block.isValid() && block.blockNumber() <= last; block = block.next()) {
            QTextCursor start(block);
            for (int column = 0; column < 4; ++column) {
                if (event->key() == Qt::Key_Tab) {
                    start.insertText(" ");
                } else if (block.text().startsWith(' ')) {
                    start.deleteChar();
                }
            }
        }
        cursor.endEditBlock();
    } else if ((event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) && !isReadOnly()) {
        const auto indent =
            std::ranges::find_if_not(line, [](QChar letter) { return letter.isSpace(); }) - line.begin();
        insertPlainText("\n" + line.left(indent) + (line.trimmed().endsWith(':') ? "    " : ""));
        ensureCursorVisible();
    } else {
        QPlainTextEdit::keyPressEvent(event);
    }
}

} // namespace crossings::ui
