#include "ui/editor/script_pane.h"

#include "base/text.h"
#include "trace/run_request.h"

#include <QAction>
#include <QFileDialog>
#include <QMessageBox>
#include <QScopedValueRollback>
#include <QScrollBar>

namespace crossings::ui {
namespace {

using namespace std::chrono_literals;

std::string readText(const Path& path) {
    std::string source = readScript(path);
    if (!QByteArrayView(source).isValidUtf8() || source.contains('\0')) {
        fail("{} is neither a recording nor a script in UTF-8. If it is a script, save it as UTF-8.", path.string());
    }
    return source;
}

} // namespace

ScriptPane::ScriptPane(Player& player, Marks& marks)
    : editor_(new CodeEditor(player, marks)), reload_(makeButton("Reload", [this] { reload(); })),
      noticeBar_(row({notice_, reload_, makeButton("Dismiss", [this] { noticeBar_->hide(); })})),
      findBar_(row({pattern_, makeButton("Next", [this] { findNext(false, false); }),
                    makeButton("Back", [this] { findNext(true, false); })})) {
    arrange(QBoxLayout::TopToBottom, {name_, noticeBar_, editor_, findBar_}, this)->setSpacing(2);
    static_cast<QBoxLayout*>(noticeBar_->layout())->setStretch(0, 1);
    noticeBar_->hide();
    findBar_->hide();
    pattern_->setAccessibleName("Find");
    pattern_->setObjectName("find");
    pattern_->setPlaceholderText("Find");
    connect(pattern_, &QLineEdit::textEdited, this, [this] { findNext(false, true); });
    connect(pattern_, &QLineEdit::returnPressed, this, [this] { findNext(false, false); });
    connect(editor_, &QPlainTextEdit::modificationChanged, this, [this](bool modified) {
        showName();
        if (!modified && !recovering_) {
            recovery_.forget();
        }
    });
    autosave_.setSingleShot(true);
    connect(editor_, &QPlainTextEdit::textChanged, this, [this] {
        if (!autosave_.isActive()) {
            autosave_.start(500ms);
        }
    });
    connect(&autosave_, &QTimer::timeout, this, &ScriptPane::keepEditsForNextTime);
    // Other editors save in several steps, often by renaming, so the folder is watched too and given time to settle.
    settle_.setSingleShot(true);
    settle_.setInterval(100ms);
    connect(&watcher_, &QFileSystemWatcher::fileChanged, &settle_, qOverload<>(&QTimer::start));
    connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, [this] {
        if (!settle_.isActive()) {
            settle_.start();
        }
    });
    connect(&settle_, &QTimer::timeout, this, &ScriptPane::fileChanged);
}

void ScriptPane::open(const Path& path, bool writable) {
    load(std::filesystem::absolute(path), readText(path), writable && lowered(path.extension().string()) != ".ipynb");
    watcher_.addPaths({qt(path_.string()), qt(path_.parent_path().string())});
}

void ScriptPane::show(const Path& name, std::string_view source) {
    load(name, source, false);
}

void ScriptPane::load(const Path& path, std::string_view source, bool writable) {
    if (const QStringList watched = watcher_.files() + watcher_.directories(); !watched.isEmpty()) {
        watcher_.removePaths(watched);
    }
    path_ = path;
    writable_ = writable;
    onDisk_ = editedFrom_ = source;
    editor_->setPlainText(qt(plainLines(source)));
    // A lesson's point is in its first function, and the imports above it would fill a small pane.
    if (const QTextCursor first = editor_->document()->find("def job("); !writable && !first.isNull()) {
        QTimer::singleShot(0, editor_, [this, line = first.blockNumber()] {
            editor_->moveCursor(QTextCursor::End);
            editor_->setTextCursor(
                QTextCursor(editor_->document()->findBlockByNumber(line))); // coming from below puts it at the top
        });
    }
    editor_->document()->setModified(false);
    if (!recovering_) {
        recovery_.forget();
    }
    noticeBar_->hide();
    showName();
}

bool ScriptPane::recover() {
    const auto edits = recovery_.adopt();
    if (edits) {
        const QScopedValueRollback keeping(recovering_, true);
        // Never writable: the file may have changed since, so saving asks where.
        load(edits->path.toStdString(), edits->text.toStdString(), false);
        editor_->document()->setModified(true);
        showNotice("Recovered unsaved edits.");
    }
    return edits.has_value();
}

void ScriptPane::keepEditsForNextTime() {
    if (isModified() && !recovery_.keep({qt(path_.string()), qt(editor_->source())})) {
        showNotice("Your edits cannot be backed up: the disk is full or read-only. Save them elsewhere.");
    }
}

void ScriptPane::showNotice(const char* words, bool offersReload) {
    notice_->setText(words);
    reload_->setVisible(offersReload);
    noticeBar_->show();
}

void ScriptPane::forgetEdits() {
    autosave_.stop();
    recovery_.forget();
}

void ScriptPane::showName() {
    name_->setWords(qt(path_.filename().string()) + (isModified() ? " · edited" : ""));
}

bool ScriptPane::save() {
    return writable_ ? mayReplaceChanges() && writeTo(path_) : saveAs();
}

/// It looks at the file itself, since a watcher can be late, or miss a change on a shared drive.
bool ScriptPane::mayReplaceChanges() {
    try {
        if (!std::filesystem::exists(path_) || readScript(path_) == editedFrom_) {
            return true;
        }
    } catch (const std::exception&) { // what cannot be read is not what was opened
    }
    QMessageBox box(QMessageBox::Warning, "Crossings", {}, QMessageBox::Save | QMessageBox::Cancel, this);
    box.setTextFormat(Qt::PlainText);
    box.setText(qt(text("{} has changed on disk since you opened it. Replace those changes with your text?",
                        path_.filename().string())));
    box.button(QMessageBox::Save)->setText("Replace");
    box.setDefaultButton(QMessageBox::Cancel);
    return box.exec() == QMessageBox::Save;
}

bool ScriptPane::saveAs() {
    QFileDialog dialog(this, "Save script", {}, "Python (*.py)");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("py");
    dialog.selectFile(qt((writable_ ? path_ : path_.filename().replace_extension(".py")).string()));
    return dialog.exec() == QDialog::Accepted && writeTo(dialog.selectedFiles().front().toStdString());
}

bool ScriptPane::writeTo(const Path& path) {
    if (lowered(path.extension().string()) == ".ipynb") {
        showProblem(this, "Crossings never rewrites a notebook. Save your edits as a .py file, which keeps the cells.");
        return false;
    }
    // The file keeps the line ends and the mark that it came with.
    const std::string bytes = (onDisk_.starts_with("\xEF\xBB\xBF") ? "\xEF\xBB\xBF" : "") +
                              join(split(editor_->source(), '\n'), onDisk_.contains("\r\n") ? "\r\n" : "\n");
    try {
        replaceFile(path, bytes);
    } catch (const std::exception& error) {
        showProblem(this, error.what());
        return false;
    }
    path_ = path;
    writable_ = true;
    onDisk_ = editedFrom_ = bytes;
    watcher_.addPath(qt(path_.parent_path().string()));
    editor_->document()->setModified(false);
    noticeBar_->hide();
    showName();
    Q_EMIT saved(path_);
    return true;
}

bool ScriptPane::mayDiscard() {
    if (!isModified()) {
        return true;
    }
    QMessageBox box(QMessageBox::Question, "Crossings", {},
                    QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, this);
    box.setTextFormat(Qt::PlainText);
    box.setText(qt(text("Save your edits to {}?", path_.filename().string())));
    box.button(QMessageBox::Discard)->setText("Discard");
    const int answer = box.exec();
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

void ScriptPane::fileChanged() {
    try {
        if (watcher_.directories().isEmpty()) {
            return;
        }
        const std::string source = readText(path_);
        watcher_.addPath(qt(path_.string()));
        if (std::exchange(onDisk_, source) == source) {
            return;
        }
    } catch (const Error&) {
        return; // gone or half-written; the editor keeps what it has
    }
    if (isModified()) {
        showNotice("Changed in another editor.", true);
    } else {
        reload();
    }
}

/// As one edit, so that Undo brings back what was there.
void ScriptPane::reload() {
    const int line = editor_->textCursor().blockNumber() + 1;
    QTextCursor all(editor_->document());
    all.select(QTextCursor::Document);
    all.insertText(qt(plainLines(onDisk_)));
    editedFrom_ = onDisk_;
    editor_->document()->setModified(false);
    editor_->goToLine(line);
    noticeBar_->hide();
}

void ScriptPane::find() {
    findBar_->show();
    pattern_->setFocus();
    pattern_->selectAll();
}

bool ScriptPane::closeFind() {
    const bool open = findBar_->isVisible();
    if (open) {
        editor_->setFocus();
        findBar_->hide();
    }
    return open;
}

void ScriptPane::findNext(bool backwards, bool fromSelectionStart) {
    QTextCursor from = editor_->textCursor();
    if (fromSelectionStart) {
        from.setPosition(from.selectionStart());
    }
    const auto flags = backwards ? QTextDocument::FindBackward : QTextDocument::FindFlags();
    QTextCursor found = editor_->document()->find(pattern_->text(), from, flags);
    if (found.isNull()) {
        found = editor_->document()->find(pattern_->text(), backwards ? editor_->document()->characterCount() - 1 : 0,
                                          flags);
    }
    editor_->setTextCursor(found.isNull() ? from : found);
    pattern_->setStyleSheet(found.isNull() && !pattern_->text().isEmpty() ? "border-color: #e5532d" : "");
}

} // namespace crossings::ui
