#include "ui/window/transport.h"

#include "base/text.h"
#include "ui/widgets.h"

#include <QMouseEvent>
#include <QSlider>

namespace crossings::ui {
namespace {

enum class Glyph : std::uint8_t { Previous, Play, Pause, Next };

QIcon iconOf(Glyph glyph, const QColor& color) {
    QPixmap pixmap(96, 96);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setWindow(glyph == Glyph::Previous ? QRect(12, 0, -12, 12) : QRect(0, 0, 12, 12));
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    if (glyph == Glyph::Pause) {
        painter.drawRects(QList<QRectF>{{2, 1, 3, 10}, {7, 1, 3, 10}});
    } else if (glyph == Glyph::Play) {
        painter.drawPolygon(QPolygonF{{2, 0.5}, {11.5, 6}, {2, 11.5}});
    } else {
        painter.drawPolygon(QPolygonF{{1, 1.5}, {8.5, 6}, {1, 10.5}});
        painter.drawRect(QRectF(8.8, 1.5, 1.8, 9));
    }
    return pixmap;
}

/// The story from end to end, with each notable crossing in its boundary's colour.
class SeekBar : public QWidget {
public:
    explicit SeekBar(Player& player) : player_(player) {
        setAccessibleName("Playhead");
        setObjectName("seekBar");
        setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
        setMinimumWidth(60);
        setCursor(Qt::PointingHandCursor);
        connect(&player, &Player::changed, this, qOverload<>(&QWidget::update));
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const analysis::Story& story = player_.story();
        const analysis::StoryTime length = player_.length();
        QPainter painter(this);
        const QRectF track(2, (height() / 2.0) - 4, width() - 4, 8);
        const auto x = [&](analysis::StoryTime time) {
            return track.left() + (track.width() * double(time.count()) / double(length.count() + 1));
        };
        painter.fillRect(track, faded(player_.theme().border, 0.6));
        double reached = 0;
        for (const auto& beat : story.beats()) {
            if (const double left = x(beat.start); left >= reached) {
                reached = std::max(x(beat.end) - 1, left + 1);
                const QColor color = colorOf(beat.boundary);
                painter.fillRect(QRectF(left, track.top(), reached - left, track.height()),
                                 faded(color, beat.start <= player_.position() ? 1 : 0.4));
            }
        }
        painter.fillRect(QRectF(x(player_.position()) - 1.5, track.top() - 5, 3, track.height() + 10),
                         player_.theme().text);
    }
    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
    void mouseMoveEvent(QMouseEvent* event) override {
        const double share = (event->position().x() - 2) / (width() - 4);
        player_.seek(share >= 1 ? player_.length()
                                : analysis::fromSeconds(analysis::toSeconds(player_.length()) * share));
    }

private:
    Player& player_;
};

QPushButton* makeControl(const char* name, const char* keys, const std::function<void()>& pressed) {
    QPushButton* button = makeButton({}, pressed, "icon");
    button->setAccessibleName(name);
    button->setObjectName(name);
    button->setToolTip(QString("%1 (%2)").arg(name, keys));
    return button;
}

} // namespace

QWidget* makeTransport(Player& player) {
    constexpr int stepsPerDoubling = 20;
    QPushButton* previous = makeControl("Previous crossing", "Left or PageUp", [&] { player.step(-1); });
    QPushButton* play = makeControl("Play or pause", "Space", [&] { player.setPlaying(!player.isPlaying()); });
    QPushButton* next = makeControl("Next crossing", "Right or PageDown", [&] { player.step(1); });
    QLabel* clock = makeLabel({}, "muted");
    clock->setToolTip("Real time since the run began");
    clock->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    QLabel* factor = makeLabel({}, "muted");
    auto* speed = new QSlider(Qt::Horizontal);
    speed->setAccessibleName("Speed");
    speed->setToolTip("Speed ([ and ])");
    speed->setFocusPolicy(Qt::TabFocus);
    speed->setRange(-3 * stepsPerDoubling, 3 * stepsPerDoubling);
    QObject::connect(speed, &QSlider::valueChanged, speed,
                     [&](int step) { player.setSpeed(std::exp2(double(step) / stepsPerDoubling)); });
    QComboBox* mode = makeChooser("Kind of time");
    mode->addItems({"Story time", "Real time"});
    mode->setToolTip(tooltip(
        "Story time slows down for the first crossing of each kind. Real time plays the run as fast as it was."));
    QObject::connect(mode, &QComboBox::activated, mode, [&](int index) { player.setRealTime(index == 1); });
    QPushButton* live = makeButton("Live", [&] { player.setLive(!player.isLive()); });
    live->setCheckable(true);
    live->setToolTip("Follow live: keep the playhead at the newest event while a job runs (Ctrl+L)");

    QWidget* bar = row({previous, play, next, new SeekBar(player), clock, speed, factor, mode, live});
    bar->setObjectName("transport");
    const auto update = [=, &player, look = std::tuple<const Theme*, bool, double>()]() mutable {
        const double em = player.scene().em;
        if (const auto now = std::tuple(&player.theme(), player.isPlaying(), em); std::exchange(look, now) != now) {
            for (const auto& [button, glyph] : {std::pair(previous, Glyph::Previous),
                                                {play, player.isPlaying() ? Glyph::Pause : Glyph::Play},
                                                {next, Glyph::Next}}) {
                button->setIcon(iconOf(glyph, player.theme().text));
                button->setIconSize(QSize(6, 6) * em / 5);
            }
            clock->setFixedWidth(int(3.7 * em));
            factor->setFixedWidth(int(2.6 * em));
            speed->setFixedWidth(int(5 * em));
        }
        std::ranges::for_each(std::array{previous, play, next},
                              [&](QPushButton* button) { button->setEnabled(!player.replay()->isEmpty()); });
        clock->setText(qt(showDuration(player.scene().time())));
        factor->setText(QString::number(player.speed(), 'g', 2) + "×");
        const QSignalBlocker quiet(speed);
        speed->setValue(int(std::lround(std::log2(player.speed()) * stepsPerDoubling)));
        mode->setCurrentIndex(player.isRealTime() ? 1 : 0);
        live->setChecked(player.isLive());
    };
    QObject::connect(&player, &Player::changed, bar, update);
    return bar;
}

} // namespace crossings::ui
