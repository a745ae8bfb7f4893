#include "ui/widgets.h"

#include <QMessageBox>
#include <QStyle>

namespace crossings::ui {

QLabel* makeLabel(const QString& words, const char* role) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(words);
    label->setProperty("role", role);
    return label;
}

QLabel* makeWrappedLabel(const QString& words, const char* role) {
    QLabel* label = makeLabel(words, role);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    return label;
}

ShortLabel::ShortLabel(const char* role) {
    setTextFormat(Qt::PlainText);
    setProperty("role", role);
}

void ShortLabel::setWords(const QString& words) {
    if (words != text()) {
        setText(words);
        setToolTip(tooltip(words.toStdString()));
    }
}

void ShortLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.drawText(rect(), int(alignment()), fontMetrics().elidedText(text(), Qt::ElideRight, width() + 1));
}

QPushButton* makeButton(const QString& words, const std::function<void()>& pressed, const char* role) {
    auto* button = new QPushButton(words);
    button->setProperty("role", role);
    button->setFocusPolicy(Qt::TabFocus);
    button->setAutoDefault(false);
    QObject::connect(button, &QPushButton::clicked, button, pressed);
    return button;
}

QComboBox* makeChooser(const QString& name) {
    class Chooser : public QComboBox {
    public:
        QSize sizeHint() const override { return QComboBox::sizeHint() + QSize(fontMetrics().height(), 0); }

    protected:
        // A style sheet can only give an arrow as an image file.
        void paintEvent(QPaintEvent* event) override {
            QComboBox::paintEvent(event);
            QPainter painter(this);
            painter.setRenderHint(QPainter::Antialiasing);
            painter.setPen(QPen(palette().placeholderText(), 1.5));
            const double size = fontMetrics().height() / 5.0;
            const QPointF tip(width() - (3 * size), (height() + size) / 2);
            painter.drawPolyline(QPolygonF{tip + QPointF(-size, -size), tip, tip + QPointF(size, -size)});
        }
    };
    auto* chooser = new Chooser;
    chooser->setAccessibleName(name);
    chooser->setFocusPolicy(Qt::TabFocus);
    chooser->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    chooser->setMaxVisibleItems(24);
    return chooser;
}

QFrame* makeCard(const QString& name, QWidget* content, int margin) {
    auto* card = new QFrame;
    card->setProperty("card", true);
    card->setAccessibleName(name);
    card->setObjectName(name);
    arrange(QBoxLayout::TopToBottom, {content}, card)->setContentsMargins(margin, margin, margin, margin);
    return card;
}

QBoxLayout* arrange(QBoxLayout::Direction direction, std::initializer_list<QWidget*> widgets, QWidget* parent) {
    auto* layout = new QBoxLayout(direction, parent);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(5);
    for (QWidget* widget : widgets) {
        widget != nullptr ? layout->addWidget(widget) : layout->addStretch(1);
    }
    return layout;
}

QWidget* row(std::initializer_list<QWidget*> widgets) {
    auto* holder = new QWidget;
    holder->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    arrange(QBoxLayout::LeftToRight, widgets, holder);
    return holder;
}

QWidget* column(std::initializer_list<QWidget*> widgets) {
    auto* holder = new QWidget;
    arrange(QBoxLayout::TopToBottom, widgets, holder);
    return holder;
}

void clear(QLayout* layout) {
    while (const std::unique_ptr<QLayoutItem> item{layout->takeAt(0)}) {
        if (QWidget* widget = item->widget()) {
            widget->hide();
            widget->setParent(nullptr);
            widget->deleteLater(); // it may be the button whose click led here
        }
    }
}

QString tooltip(const std::string& words) {
    return words.empty() ? QString() : "<p>" + qt(words).left(2000).toHtmlEscaped().replace('\n', "<br>") + "</p>";
}

QString verbatim(const std::string& words) {
    return qt(words).replace('&', "&&");
}

void openAndForget(QDialog* dialog) {
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->open();
}

void showProblem(QWidget* parent, const std::string& message) {
    auto* box = new QMessageBox(QMessageBox::Warning, "Crossings", {}, QMessageBox::Ok, parent);
    box->setTextFormat(Qt::PlainText);
    box->setText(qt(message));
    openAndForget(box);
}

} // namespace crossings::ui
