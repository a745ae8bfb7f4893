#include "ui/editor/recovery.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QSaveFile>
#include <QStandardPaths>
#include <QUuid>

namespace crossings::ui {
namespace {

QDir folder() {
    return {QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/recovery"};
}

} // namespace

Recovery::Recovery()
    : file_(folder().filePath(QUuid::createUuid().toString(QUuid::Id128) + ".json")), lock_(file_ + ".lock") {}

void Recovery::keep(const Edits& edits) {
    folder().mkpath(".");
    QSaveFile file(file_);
    if ((lock_.isLocked() || lock_.tryLock()) && file.open(QIODevice::WriteOnly)) {
        file.setPermissions(QFile::ReadOwner | QFile::WriteOwner);
        file.write(QJsonDocument({{"path", edits.path}, {"text", edits.text}}).toJson());
        file.commit();
    }
}

void Recovery::forget() {
    QFile::remove(file_);
    lock_.unlock();
}

std::optional<Recovery::Edits> Recovery::adopt() {
    for (const QFileInfo& entry : folder().entryInfoList({"*.json"}, QDir::Files, QDir::Time)) {
        QLockFile owner(entry.filePath() + ".lock");
        owner.setStaleLockTime(0); // stale only if its process has gone
        if (QFile file(entry.filePath()); owner.tryLock() && file.open(QIODevice::ReadOnly)) {
            const QJsonObject saved = QJsonDocument::fromJson(file.readAll()).object();
            Edits edits{saved["path"].toString(), saved["text"].toString()};
            keep(edits);
            file.remove();
            return edits;
        }
    }
    return std::nullopt;
}

} // namespace crossings::ui
