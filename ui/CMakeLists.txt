# The window shows recordings, and never links the half of the engine that makes them.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(ui STATIC ${sources})
set_target_properties(ui PROPERTIES AUTOMOC ON)
target_include_directories(ui PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(ui PUBLIC analysis lesson Qt6::Widgets PRIVATE Boost::json Qt6::Charts Qt6::Svg)
target_precompile_headers(ui PRIVATE
  <QAction> <QApplication> <QBoxLayout> <QComboBox> <QDialog> <QLabel> <QMainWindow> <QPainter> <QPainterPath>
  <QPlainTextEdit> <QPushButton> <QSettings> <QSplitter> <QTableView> <QTimer> <qevent.h>
  <bitset> <deque> <filesystem> <format> <fstream> <functional> <map> <ranges> <set> <thread> <unordered_map>)
target_compile_definitions(ui PUBLIC QT_NO_KEYWORDS) # "slots" is a word of Spark's too
target_compile_options(ui PRIVATE -Og) # a frame's time is spent inside Qt, and this builds in half the time
set_source_files_properties(views.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # it uses all of analysis unqualified
