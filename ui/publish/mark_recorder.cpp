#include "ui/publish/mark_recorder.h"

#include "base/text.h"

#include <QBuffer>
#include <QPaintEngine>
#include <QPainterPath>
#include <boost/json.hpp>

namespace crossings::ui {
namespace {

long inMarkUnits(double pixels) {
    return std::lround(pixels * markUnitsInPixel);
}

std::string cssOf(const QColor& color) {
    const std::string opaque = color.name().toStdString();
    return color.alpha() == 255 ? opaque : text("{}{:02x}", opaque, color.alpha());
}

/// A colour, or the stops of a gradient from left to right.
boost::json::value fillOf(const QBrush& brush) {
    if (brush.gradient() == nullptr) {
        return boost::json::value(brush.style() == Qt::NoBrush ? "none" : cssOf(brush.color()));
    }
    boost::json::array stops;
    for (const auto& [share, color] : brush.gradient()->stops()) {
        stops.push_back(boost::json::array{std::lround(share * 100), cssOf(color)});
    }
    return stops;
}

/// Nothing unless the path is a rectangle with round corners, as most are.
std::optional<double> cornerRadiusOf(const QPainterPath& path) {
    const QRectF bounds = path.controlPointRect();
    const double radius = path.elementAt(0).y - bounds.top();
    QPainterPath rounded;
    rounded.addRoundedRect(bounds, radius, radius);
    if (rounded.elementCount() < 13 || path.elementCount() < 13 || path.elementCount() > 17) {
        return std::nullopt;
    }
    const auto near = [&](int index) {
        return QLineF(rounded.elementAt(index), path.elementAt(index)).length() < 0.01;
    };
    return near(0) && near(1) && near(3) ? std::optional(radius) : std::nullopt;
}

class MarkEngine final : public QPaintEngine {
public:
    MarkEngine() : QPaintEngine(AllFeatures) {}

    bool begin(QPaintDevice* /*device*/) override { return true; }
    bool end() override { return true; }
    Type type() const override { return User; }
    void updateState(const QPaintEngineState& /*state*/) override {}

    using QPaintEngine::drawLines;
    using QPaintEngine::drawPolygon;
    using QPaintEngine::drawRects;

    void drawRects(const QRectF* rects, int count) override {
        std::ranges::for_each(std::span(rects, count), [&](const QRectF& rect) { addBox(rect, 0); });
    }
    void drawLines(const QLineF* lines, int count) override {
        for (const QLineF& line : std::span(lines, count)) {
            drawPolygon(std::array{line.p1(), line.p2()}.data(), 2, PolylineMode);
        }
    }
    void drawPolygon(const QPointF* points, int count, PolygonDrawMode mode) override {
        QPainterPath path;
        path.addPolygon(QList<QPointF>(points, points + count));
        addPath(path, mode == PolylineMode ? QBrush() : painter()->brush());
    }
    void drawPath(const QPainterPath& path) override {
        if (path.isEmpty()) {
            return;
        }
        if (const auto radius = cornerRadiusOf(path)) {
            addBox(path.controlPointRect(), *radius);
        } else {
            addPath(path, painter()->brush());
        }
    }
    void drawTextItem(const QPointF& origin, const QTextItem& item) override {
        const QTransform& placing = painter()->transform();
        const QPointF at = placing.map(origin);
        const QFont font = item.font();
        const char* face = font.weight() > QFont::Normal ? "bold" : "plain";
        add({"t", inMarkUnits(at.x()), inMarkUnits(at.y()), item.text().toStdString(), inMarkUnits(font.pixelSize()),
             font.family().contains("Code") ? "code" : face, cssOf(painter()->pen().color()), inMarkUnits(item.width()),
             std::lround(qRadiansToDegrees(std::atan2(placing.m12(), placing.m11())))});
    }
    void drawPixmap(const QRectF& area, const QPixmap& pixmap, const QRectF& part) override {
        drawImage(area, pixmap.toImage(), part, {});
    }
    void drawImage(const QRectF& area, const QImage& image, const QRectF& /*part*/,
                   Qt::ImageConversionFlags /*flags*/) override {
        const QSize sharpest = (area.size() * markUnitsInPixel).toSize();
        QBuffer png;
        (image.width() > sharpest.width() ? image.scaled(sharpest, Qt::IgnoreAspectRatio, Qt::SmoothTransformation)
                                          : image)
            .save(&png, "PNG");
        add({"i", inMarkUnits(area.x()), inMarkUnits(area.y()), inMarkUnits(area.width()), inMarkUnits(area.height()),
             png.data().toBase64().toStdString()});
    }

    std::vector<std::string> marks;

private:
    void add(const boost::json::array& mark) { marks.push_back(boost::json::serialize(mark)); }

    void addWithOutline(boost::json::array mark) {
        if (const QPen& pen = painter()->pen(); pen.style() != Qt::NoPen) {
            mark.insert(mark.end(),
                        {cssOf(pen.color()), std::max(inMarkUnits(pen.widthF()), 1L), pen.style() != Qt::SolidLine});
        }
        add(mark);
    }

    void addBox(const QRectF& rect, double radius) {
        const QRectF box = painter()->transform().mapRect(rect).normalized();
        if (box.width() > 0 && box.height() > 0) {
            addWithOutline({"r", inMarkUnits(box.x()), inMarkUnits(box.y()), std::max(inMarkUnits(box.width()), 1L),
                            std::max(inMarkUnits(box.height()), 1L), inMarkUnits(radius), fillOf(painter()->brush())});
        }
    }

    void addPath(const QPainterPath& path, const QBrush& brush) {
        std::string steps;
        for (const QPolygonF& line : path.toSubpathPolygons(painter()->transform())) {
            steps += 'M';
            for (const QPointF& point : line) {
                steps += text("{} {} ", inMarkUnits(point.x()), inMarkUnits(point.y()));
            }
        }
        addWithOutline({"p", steps, fillOf(brush)});
    }
};

/// With the measures of an image, so that text is laid out as it is on screen.
class MarkDevice final : public QPaintDevice {
public:
    explicit MarkDevice(QSize size) : size_(size) {}
    QPaintEngine* paintEngine() const override { return &engine; }

    mutable MarkEngine engine;

protected:
    int metric(PaintDeviceMetric which) const override {
        switch (which) {
        case PdmWidth:
            return size_.width();
        case PdmHeight:
            return size_.height();
        case PdmDpiX:
        case PdmDpiY:
        case PdmPhysicalDpiX:
        case PdmPhysicalDpiY:
            return 96;
        case PdmDepth:
            return 32;
        default:
            return QPaintDevice::metric(which);
        }
    }

private:
    QSize size_;
};

} // namespace

std::vector<std::string> marksOf(QSize size, const std::function<void(QPainter&)>& paint) {
    MarkDevice device(size);
    QPainter painter(&device);
    paint(painter);
    painter.end();
    return std::move(device.engine.marks);
}

} // namespace crossings::ui
