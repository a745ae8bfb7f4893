#include "ui/lessons/presenter_view.h"

#include "base/text.h"
#include "ui/lessons/knob_panel.h"
#include "ui/lessons/posters.h"
#include "ui/scenes/scene_picture.h"

#include <QRegularExpression>
#include <QScrollArea>
#include <QTextDocument>
#include <QTime>

namespace crossings::ui {

PresenterView::PresenterView(QWidget* parent, Guide& guide, Player& player)
    : QWidget(parent, Qt::Window), guide_(guide), blank_(makeButton("Blank (B)", [this] { Q_EMIT blankToggled(); })),
      preview_(new PictureView(player, "nextBeat", makeScenePicture())) {
    setWindowTitle("Presenter's view");
    setObjectName("presenter");
    blank_->setCheckable(true);
    beats_->setObjectName("beats");
    beats_->setAccessibleName("Beats");
    beats_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    const auto jump = [this](const QListWidgetItem* item) {
        // Later, since leaving a lesson can close this window.
        QTimer::singleShot(0, &guide_, [&guide = guide_, place = places_.at(beats_->row(item))] { guide.goTo(place); });
    };
    connect(beats_, &QListWidget::itemClicked, this, jump);
    connect(beats_, &QListWidget::itemActivated, this, jump);
    preview_->adjust = [this](Scene& scene) { scene = next_.scene({.theme = scene.theme, .em = 10}); };
    auto* notes = new QScrollArea;
    notes->setWidgetResizable(true);
    notes->setWidget(column({title_, notes_, nullptr}));
    notes->widget()->setAutoFillBackground(false);
    notes->viewport()->setAutoFillBackground(false);
    QWidget* now = column({makeCard("Notes", notes), makeKnobPanel(guide)});
    static_cast<QBoxLayout*>(now->layout())->setStretch(0, 1);
    auto* panes = new QWidget;
    QBoxLayout* across =
        arrange(QBoxLayout::LeftToRight,
                {makeCard("Beats", beats_), now, makeCard("Next", column({nextTitle_, preview_}))}, panes);
    for (const auto& [place, share] : {std::pair(0, 3), {1, 4}, {2, 5}}) {
        across->setStretch(place, share);
    }
    QWidget* bar = row({clock_, makeButton("Restart the clock", [this] { sinceStart_.restart(); }), nullptr, blank_,
                        makeButton("Back", [this] { Q_EMIT turned(-1); }),
                        makeButton("Next", [this] { Q_EMIT turned(1); }, "primary")});
    arrange(QBoxLayout::TopToBottom, {bar, panes}, this)->setContentsMargins(8, 8, 8, 8);
    for (const auto& [key, direction] : {std::pair(Qt::Key_PageDown, 1), {Qt::Key_PageUp, -1}}) {
        addAction({}, QKeySequence(key), [this, direction] { Q_EMIT turned(direction); });
    }
    addAction({}, [this] { Q_EMIT blankToggled(); })->setShortcuts(QKeySequence::listFromString("B; ."));
    connect(&guide, &Guide::stepEntered, this, &PresenterView::listBeats);
    connect(&guide, &Guide::changed, this, &PresenterView::refresh);
    connect(&ticks_, &QTimer::timeout, this, &PresenterView::showClock);
    connect(&guide, &Guide::runArrived, this, &PresenterView::showNext);
    sinceStart_.start();
    ticks_.start(std::chrono::milliseconds(500));
    listBeats();
    refresh();
    resize(1180, 640);
}

void PresenterView::listBeats() {
    std::vector<Guide::Place> places;
    QStringList rows;
    for (const auto& [step, owner] : guide_.order().steps | std::views::enumerate) {
        for (const auto& [beat, one] : owner.beats | std::views::enumerate) {
            places.push_back({std::size_t(step), std::size_t(beat)});
            rows << qt(beat == 0 ? owner.title : "    " + one.title);
        }
    }
    if (places != places_ || rows.front() != beats_->item(0)->text()) { // or a click would lose the row that it is in
        places_ = places;
        beats_->clear();
        beats_->addItems(rows);
    }
}

void PresenterView::refresh() {
    const lesson::Beat& beat = guide_.beat();
    title_->setText(qt(beat.title));
    std::string notes = beat.notes;
    if (const auto right = std::ranges::find_if(beat.choices, &lesson::Choice::correct); right != beat.choices.end()) {
        notes += "\n\nThe answer: " + right->text;
    }
    QTextDocument said;
    said.setMarkdown(qt(guide_.staged().say), QTextDocument::MarkdownNoHTML);
    static const QRegularExpression lineBreak("(?<!\n)\n(?!\n)");
    notes_->setText((qt(notes).replace(lineBreak, " ") + "\n\nOn screen: " + said.toPlainText()).trimmed());
    beats_->setCurrentRow(int(std::ranges::find(places_, guide_.place()) - places_.begin()));
    showNext();
    showClock();
}

void PresenterView::showNext() {
    const auto following = guide_.following();
    nextTitle_->setText(following ? "Next: " + qt(guide_.beatAt(*following).title) : "This is the last beat");
    next_ = following ? guide_.preview(*following) : Staged{.poster = makeNotice("The end")};
    preview_->update();
}

void PresenterView::showClock() {
    const qint64 seconds = sinceStart_.elapsed() / 1000;
    std::string words = text("{}:{:02}", seconds / 60, seconds % 60);
    int due = 0;
    for (const lesson::Order::Step& step : guide_.order().steps | std::views::take(guide_.place().step + 1)) {
        due += step.minutes;
    }
    if (due > 0) {
        words += text(" · this part ends at {}:00 of {}:00", due, guide_.order().minutes());
    }
    clock_->setText(qt(words) + " · " + QTime::currentTime().toString("HH:mm"));
}

} // namespace crossings::ui
