#include "ui/publish/web_page.h"

#include "base/installation.h"
#include "base/text.h"
#include "lesson/glossary.h"
#include "ui/lessons/prose.h"
#include "ui/publish/vector_film.h"

#include <QCryptographicHash>
#include <boost/json.hpp>

namespace crossings::ui {
namespace {

constexpr std::size_t mostKnobValues = 5;

std::string base64Of(const Path& file) {
    return QByteArray::fromStdString(readFile(file, 8 * MiB)).toBase64().toStdString();
}

std::string webPart(const char* name) {
    return readFile(installation::resources() / "web" / name, MiB);
}

/// Of the lesson's first knob: its own value, and those nearest to it.
std::vector<std::size_t> offeredPositions(const lesson::Knob& knob) {
    const std::size_t count = std::min(knob.values.size(), mostKnobValues);
    const std::size_t first = std::min(knob.initial - std::min(knob.initial, count / 2), knob.values.size() - count);
    return {std::from_range, std::views::iota(first, first + count)};
}

class PageWriter {
public:
    explicit PageWriter(Press& press) : press_(press) {}

    std::string write() {
        boost::json::array parts;
        for (const lesson::Order::Step& step : press_.order().steps) {
            parts.push_back(describeStep(step));
        }
        boost::json::object terms;
        for (const lesson::Term& term : lesson::glossary()) {
            terms[term.name] = qt(term.meaning).simplified().toStdString();
        }
        const boost::json::object course{
            {"title", press_.order().title}, {"glossary", std::move(terms)}, {"parts", std::move(parts)}};
        const std::string script = webPart("film.js") + webPart("progress.js") + webPart("page.js");
        const QByteArray digest = QCryptographicHash::hash(script, QCryptographicHash::Sha256).toBase64();
        // In JSON a < can only be within a string, where this keeps it from ending the element.
        const QByteArray data = QByteArray::fromStdString(boost::json::serialize(course)).replace('<', "\\u003c");
        return text(
            "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; script-src 'sha256-{}'; "
            "style-src 'unsafe-inline'; img-src data:; font-src data:\">\n"
            "<link rel=\"icon\" href=\"data:,\"><title>{}</title>\n<style>\n{}{}</style></head>\n<body>{}"
            "<script type=\"application/json\" id=\"course\">{}</script>\n{}<script>{}</script></body></html>\n",
            digest.toStdString(), qt(press_.order().title).toHtmlEscaped().toStdString(), styleOfTheme(),
            webPart("page.css"), webPart("body.html"), data.toStdString(), films_, script);
    }

private:
    std::string styleOfTheme() const {
        std::string style;
        for (const auto& [family, weight, file] : {std::tuple("Open Sans", 400, "OpenSans-Regular.ttf"),
                                                   {"Open Sans", 600, "OpenSans-SemiBold.ttf"},
                                                   {"Source Code Pro", 400, "SourceCodePro-Regular.ttf"}}) {
            style += text("@font-face {{ font-family: '{}'; font-weight: {}; src: url(data:font/ttf;base64,{}); }}\n",
                          family, weight, base64Of(installation::fonts() / file));
        }
        const Theme& theme = press_.theme();
        style += ":root {";
        for (const auto& [name, color] : {std::pair("window", theme.window),
                                          {"card", theme.card},
                                          {"border", theme.border},
                                          {"text", theme.text},
                                          {"muted", theme.muted},
                                          {"accent", theme.accent},
                                          {"danger", theme.danger},
                                          {"highlight", theme.highlight}}) {
            style += text(" --{}: {};", name, color.name().toStdString());
        }
        return style + " }\n";
    }

    /// Its number. The page unpacks a film only when its beat is shown.
    std::size_t keep(const std::string& film) {
        constexpr int lengthPrefix = 4; // which Qt puts before the zlib stream
        const QByteArray packed = qCompress(QByteArray::fromStdString(film), 9).mid(lengthPrefix).toBase64();
        const auto [known, isNew] = numbers_.try_emplace(packed, numbers_.size());
        if (isNew) {
            films_ +=
                text("<script type=\"text/plain\" id=\"film-{}\">{}</script>\n", known->second, packed.toStdString());
        }
        return known->second;
    }

    boost::json::object describeVersion(const Press::Proof& proof, bool moves) {
        return {{"say", proseAsJson(proof.staged.say)},
                {"explanation", proseAsJson(proof.staged.explanation)},
                {"answer", boost::json::value_from(proof.answer)},
                {"lines", join({std::from_range, proof.lines | std::views::transform(&lesson::CodeLine::text)}, "\n")},
                {"pair", proof.staged.beside != nullptr},
                {"wide", keep(vectorFilmOf(press_, proof.staged, Layout::Wide, moves))},
                {"upright", keep(vectorFilmOf(press_, proof.staged, Layout::Upright, moves))}};
    }

    /// One for each beat. Films at other values than the lesson's own would make a course too large to mail.
    boost::json::array describeVersions(const lesson::Order::Step& step,
                                        const std::optional<lesson::KnobPositions>& turned) {
        boost::json::array versions;
        for (const Press::Proof& proof : press_.proofsOf(step, turned)) {
            versions.push_back(describeVersion(proof, !turned));
            if (!turned) {
                press_.advance();
            }
        }
        return versions;
    }

    boost::json::object describeStep(const lesson::Order::Step& step) {
        boost::json::array beats;
        for (const auto& [index, beat] : step.beats | std::views::enumerate) {
            const std::vector<std::string> choices(std::from_range,
                                                   beat.choices | std::views::transform(&lesson::Choice::text));
            beats.push_back(boost::json::object{
                {"title", beat.title},
                {"choices", boost::json::value_from(choices)},
                {"predicts", beat.predicts()},
                {"offersKnob", beat.size != lesson::smallSize && !std::holds_alternative<lesson::Code>(beat.show)},
                {"settles", boost::json::value_from(lesson::predictionSettledAt(step.beats, index))}});
        }
        boost::json::object part{{"title", step.title},
                                 {"name", step.lesson ? step.lesson->name : step.title},
                                 {"chapter", step.lesson ? step.lesson->chapter : ""},
                                 {"beats", std::move(beats)},
                                 {"usual", 0}};
        if (step.lesson && exists(step.lesson->cover())) {
            part["cover"] = base64Of(step.lesson->cover());
        }
        boost::json::array settings;
        if (!step.lesson || step.lesson->knobs.empty()) {
            settings.push_back(boost::json::object{{"value", ""}, {"versions", describeVersions(step, {})}});
        } else {
            const lesson::Knob& knob = step.lesson->knobs.front();
            part["knob"] = knob.label;
            for (const std::size_t position : offeredPositions(knob)) {
                std::optional turned = lesson::initialPositions(*step.lesson);
                turned->front() = position;
                if (position == knob.initial) {
                    part["usual"] = settings.size();
                    turned.reset();
                }
                settings.push_back(
                    boost::json::object{{"value", knob.shown(position)}, {"versions", describeVersions(step, turned)}});
            }
        }
        part["settings"] = std::move(settings);
        return part;
    }

    Press& press_;
    std::map<QByteArray, std::size_t> numbers_;
    std::string films_;
};

} // namespace

std::string webPageOf(Press& press) {
    return PageWriter(press).write();
}

} // namespace crossings::ui
