#include "ui/lessons/guide_card.h"

#include "base/text.h"
#include "ui/lessons/knob_panel.h"
#include "ui/lessons/prose.h"
#include "ui/lessons/spot_page.h"

#include <QToolTip>

namespace crossings::ui {
namespace {

/// A bar in one piece for each beat of the step. A click goes to that beat.
class BeatBar final : public QWidget {
public:
    BeatBar(Guide& guide, const Player& player) : guide_(guide), player_(player) {
        setAccessibleName("Progress");
        setCursor(Qt::PointingHandCursor);
        setFixedHeight(14);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        const double pitch = width() / double(count());
        for (std::size_t index = 0; index < count(); ++index) {
            painter.setBrush(index <= guide_.place().beat ? player_.theme().accent : player_.theme().border);
            painter.drawRoundedRect(QRectF(double(index) * pitch, 4, pitch - 3, 6), 3, 3);
        }
    }
    void mouseReleaseEvent(QMouseEvent* event) override { guide_.goTo(placeAt(event->position().x())); }
    bool event(QEvent* event) override {
        if (event->type() != QEvent::ToolTip) {
            return QWidget::event(event);
        }
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), tooltip(guide_.beatAt(placeAt(help->x())).title), this);
        return true;
    }

private:
    std::size_t count() const { return guide_.order().steps.empty() ? 0 : guide_.step().beats.size(); }
    Guide::Place placeAt(double x) const {
        return {guide_.place().step, std::size_t(std::clamp(x / width(), 0.0, 0.999) * double(count()))};
    }

    Guide& guide_;
    const Player& player_;
};

/// A button whose text wraps.
QPushButton* makeChoice(const QString& words, const char* state, const std::function<void()>& pressed) {
    class Choice : public QPushButton {
    public:
        QSize sizeHint() const override { return layout()->sizeHint(); }
        QSize minimumSizeHint() const override { return layout()->minimumSize(); }
    };
    auto* button = new Choice;
    button->setAccessibleName(words);
    button->setObjectName("choice");
    button->setFocusPolicy(Qt::TabFocus);
    button->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
    button->setProperty("state", state);
    QLabel* label = makeWrappedLabel(words, "prose");
    label->setAttribute(Qt::WA_TransparentForMouseEvents);
    arrange(QBoxLayout::LeftToRight, {label}, button)->setContentsMargins(9, 4, 9, 4);
    QObject::connect(button, &QPushButton::clicked, button, pressed);
    return button;
}

} // namespace

GuideCard::GuideCard(Guide& guide, Marks& marks, Player& player)
    : guide_(guide), marks_(marks), player_(player), dots_(new BeatBar(guide, player)), knobs_(makeKnobPanel(guide)),
      back_(makeButton("Back", [&guide] { guide.back(); })), showKnobs_(makeButton("Knobs", [this] { refresh(); })),
      next_(makeButton("Next", [&guide] { guide.next(); }, "primary")) {
    setObjectName("guide");
    back_->setToolTip("PageUp");
    next_->setToolTip("PageDown");
    next_->setObjectName("next");
    showKnobs_->setCheckable(true);
    showKnobs_->setToolTip("Change the data or the cluster, and see this beat again");
    auto* content = new QWidget;
    body_ = arrange(QBoxLayout::TopToBottom, {}, content);
    body_->setAlignment(Qt::AlignTop);
    body_->setSpacing(8);
    scroller_->setObjectName("beat");
    scroller_->setWidgetResizable(true);
    scroller_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller_->setFocusPolicy(Qt::TabFocus);
    scroller_->setWidget(content);
    content->setAutoFillBackground(false);
    scroller_->viewport()->setAutoFillBackground(false);
    QWidget* buttons = row({back_, showKnobs_, next_});
    buttons_ = static_cast<QBoxLayout*>(buttons->layout());
    buttons_->setStretchFactor(next_, 1);
    QWidget* words = column({dots_, heading_, scroller_, knobs_});
    static_cast<QBoxLayout*>(words->layout())->setStretchFactor(scroller_, 1);
    QBoxLayout* whole = arrange(QBoxLayout::TopToBottom, {words, buttons}, this);
    whole->setStretch(0, 1);
    whole->setContentsMargins(6, 0, 6, 2);
    connect(&guide, &Guide::changed, this, &GuideCard::refresh);
    connect(&guide, &Guide::stepEntered, this, [this] { showKnobs_->setChecked(false); });
    connect(&player, &Player::changed, this, [this] {
        if (theme_ != nullptr && theme_ != &player_.theme()) {
            refresh();
        }
    });
}

void GuideCard::setBand(bool band) {
    if (std::exchange(band_, band) != band) {
        static_cast<QBoxLayout*>(layout())->setDirection(band ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
        buttons_->setDirection(band ? QBoxLayout::BottomToTop : QBoxLayout::LeftToRight);
        refresh();
    }
}

void GuideCard::refresh() {
    theme_ = &player_.theme();
    heading_->setText(qt(guide_.beat().title));
    heading_->setVisible(!band_);
    dots_->update();
    fillBody();
    showButtons();
}

void GuideCard::addProse(const std::string& markdown) {
    if (!markdown.empty()) {
        QLabel* label = makeProse(markdown, *theme_);
        connect(label, &QLabel::linkActivated, this, &GuideCard::linkFollowed, Qt::QueuedConnection);
        body_->addWidget(label);
    }
}

void GuideCard::fillBody() {
    const lesson::Beat& beat = guide_.beat();
    clear(body_);
    addProse(guide_.staged().say);
    if (guide_.step().lesson && guide_.open().hasTurnedKnobs() && !band_) {
        body_->addWidget(makeWrappedLabel(
            "Knobs are turned. The words and Spark's figures are for the lesson's own values.", "muted"));
    }
    if (!guide_.verdict().empty()) {
        body_->addWidget(makeWrappedLabel(qt(guide_.verdict()), "verdict"));
    }
    if (!beat.lines.empty() && !std::holds_alternative<lesson::Code>(beat.show) && !band_) {
        try {
            body_->addWidget(makeCodeInset(lesson::excerptFor(guide_.open().lesson, beat)));
        } catch (const Error& error) { // the script has changed since the lesson was opened
            body_->addWidget(makeWrappedLabel(error.what(), "error"));
        }
    }
    if (std::holds_alternative<lesson::Hunt>(beat.show)) {
        body_->addWidget(makeSpotPage(marks_));
    }
    addChoices();
    if (guide_.isRevealed()) {
        addProse(guide_.staged().explanation);
    }
}

void GuideCard::addChoices() {
    for (const auto& [index, choice] : guide_.beat().choices | std::views::enumerate) {
        const bool chosen = guide_.chosen() == std::size_t(index);
        QString mark = QString(QChar('A' + int(index % 26))) + ".";
        const char* state = chosen ? "chosen" : "";
        if (guide_.isRevealed()) {
            if (!choice.correct && !chosen) { // its room goes to the explanation
                continue;
            }
            mark = choice.correct ? "Right:" : "Not quite:";
            state = choice.correct ? "right" : "wrong";
        }
        QPushButton* button = makeChoice(mark + " " + qt(choice.text), state, [this, index] { guide_.choose(index); });
        button->setAttribute(Qt::WA_TransparentForMouseEvents, guide_.isRevealed());
        body_->addWidget(button);
    }
}

void GuideCard::showButtons() {
    const bool hasKnobs = guide_.step().lesson && !guide_.open().lesson.knobs.empty();
    const bool turned = hasKnobs && guide_.open().hasTurnedKnobs();
    showKnobs_->setVisible(hasKnobs && !band_);
    showKnobs_->setText(turned ? "Knobs •" : "Knobs");
    knobs_->setVisible(hasKnobs && !band_ && showKnobs_->isChecked());
    back_->setEnabled(guide_.place() != Guide::Place());
    const bool alone = guide_.order().steps.size() == 1;
    next_->setEnabled(guide_.following() || alone || guide_.hasAnswerToReveal());
    if (guide_.hasAnswerToReveal()) {
        next_->setText("Answer");
    } else if (guide_.following()) {
        next_->setText("Next");
    } else {
        next_->setText(guide_.order().sequel ? "Next lesson" : "The end");
    }
}

} // namespace crossings::ui
