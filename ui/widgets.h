#pragma once

#include "ui/picture.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QPushButton>

/// Small makers, so that every widget is named, styled and safe for users' text in the same way.
namespace crossings::ui {

/// Plain text. `role` picks a style from the theme.
QLabel* makeLabel(const QString& words = {}, const char* role = "");
QLabel* makeWrappedLabel(const QString& words = {}, const char* role = "");
/// One line that gives way with an ellipsis.
class ShortLabel : public QLabel {
public:
    explicit ShortLabel(const char* role);
    void setWords(const QString& words);
    QSize minimumSizeHint() const override { return {0, QLabel::minimumSizeHint().height()}; }

protected:
    void paintEvent(QPaintEvent* event) override;
};

/// A click leaves the focus where it was, so that Space and the arrows go on driving playback.
QPushButton* makeButton(const QString& words, const std::function<void()>& pressed, const char* role = "");
QComboBox* makeChooser(const QString& name);
QFrame* makeCard(const QString& name, QWidget* content, int margin = 6);

/// In a row or a column; a null stands for a stretch.
QBoxLayout* arrange(QBoxLayout::Direction direction, std::initializer_list<QWidget*> widgets,
                    QWidget* parent = nullptr);
QWidget* row(std::initializer_list<QWidget*> widgets);
QWidget* column(std::initializer_list<QWidget*> widgets);
void clear(QLayout* layout);

/// For tooltips, which would otherwise read any text as HTML.
QString tooltip(const std::string& words);
/// For buttons and menus, which would otherwise read & as a shortcut.
QString verbatim(const std::string& words);
void openAndForget(QDialog* dialog);
void showProblem(QWidget* parent, const std::string& message);

} // namespace crossings::ui
