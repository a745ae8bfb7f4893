#pragma once

#include "ui/editor/code_editor.h"
#include "ui/editor/recovery.h"
#include "ui/widgets.h"

#include <QFileSystemWatcher>
#include <QLineEdit>

namespace crossings::ui {

/// The editor with its file: opening, saving, reloading, finding, and never losing an edit.
class ScriptPane : public QWidget {
    Q_OBJECT

public:
    ScriptPane(Player& player, Marks& marks);

    /// A lesson's script is not `writable`: saving it asks for a new name. Throws an Error that names the cause.
    void open(const Path& path, bool writable);
    /// For text that has no file, such as a recording's script.
    void show(const Path& name, std::string_view source);
    /// Restores the edits of a session that crashed, if there are any.
    bool recover();
    /// For when the program must end without asking.
    void keepEditsForNextTime();
    void forgetEdits();

    bool save();
    bool saveAs();
    /// Asks about unsaved edits; false if the user would rather stay.
    bool mayDiscard();
    void find();
    /// False if it was not open.
    bool closeFind();

    const Path& path() const { return path_; }
    CodeEditor& editor() const { return *editor_; }
    bool isModified() const { return editor_->document()->isModified(); }

Q_SIGNALS:
    void saved(const crossings::Path& path);

private:
    void load(const Path& path, std::string_view source, bool writable);
    bool mayReplaceChanges();
    bool writeTo(const Path& path);
    void fileChanged();
    void reload();
    void findNext(bool backwards, bool fromSelectionStart);
    void showName();
    void showNotice(const char* words, bool offersReload = false);

    CodeEditor* editor_;
    ShortLabel* name_ = new ShortLabel("eyebrow");
    QLabel* notice_ = makeWrappedLabel({}, "error");
    QPushButton* reload_;
    QWidget* noticeBar_;
    QLineEdit* pattern_ = new QLineEdit;
    QWidget* findBar_;
    Path path_;
    bool writable_ = false;
    bool recovering_ = false;
    std::string onDisk_;
    std::string editedFrom_; ///< The file as it was when the editor last agreed with it.
    QFileSystemWatcher watcher_;
    QTimer settle_;
    QTimer autosave_;
    Recovery recovery_;
};

} // namespace crossings::ui
