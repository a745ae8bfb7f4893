#include "tests/suite.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QLoggingCategory>
#include <QTemporaryDir>

int main(int argc, char** argv) {
    const QTemporaryDir home; // so that the user's own settings are neither read nor changed
    qputenv("XDG_CONFIG_HOME", home.filePath("config").toUtf8());
    qputenv("XDG_DATA_HOME", home.filePath("data").toUtf8());
    QLoggingCategory::setFilterRules("default.warning=false"); // the offscreen platform warns of each resize
    const QApplication application(argc, argv);
    crossings::ui::prepareApplication();
    return crossings::tests::runSuite(argc, argv);
}
