#include "ui/export/vector_files.h"

#include <QBuffer>
#include <QSvgGenerator>

namespace crossings::ui {

std::string svgOf(QSize size, const QString& title, const std::function<void(QPainter&)>& paint) {
    QBuffer buffer;
    QSvgGenerator generator(QSvgGenerator::SvgVersion::Svg11);
    generator.setOutputDevice(&buffer);
    generator.setResolution(96);
    generator.setSize(size);
    generator.setViewBox(QRect({}, size));
    generator.setTitle(title);
    generator.setDescription("Made with Crossings");
    QPainter painter(&generator);
    paint(painter);
    painter.end();
    return buffer.buffer().toStdString();
}

std::string pdfOf(QSize size, const std::function<void(QPainter&, QPdfWriter&)>& paint) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter writer(&buffer);
    writer.setCreator("Crossings");
    writer.setResolution(144);
    writer.setPageSize(QPageSize(QSizeF(size) / 2, QPageSize::Point, {}, QPageSize::ExactMatch));
    writer.setPageMargins({});
    QPainter painter(&writer);
    paint(painter, writer);
    painter.end();
    return buffer.data().toStdString();
}

} // namespace crossings::ui
