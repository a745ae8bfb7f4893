#include "ui/export/animation.h"

#include "base/installation.h"
#include "base/platform.h"
#include "base/text.h"

namespace crossings::ui {
namespace {

using analysis::StoryTime;

constexpr double heldSeconds = 2;

int framesIn(const Film& film) {
    return std::max(int(std::lround(film.length() * film.framesPerSecond)), 2);
}

std::vector<std::string> optionsFor(std::string_view words, const Path& file) {
    std::vector<std::string> options = split(words, ' ');
    options.push_back("file:" + std::filesystem::absolute(file).string());
    return options;
}

/// False if cancelled.
bool encode(const Film& film, int frames, const std::vector<std::string>& outputOptions, const Progress& progress) {
    std::vector<std::string> command{installation::program("ffmpeg").string()};
    command.append_range(
        split(text("-loglevel error -y -f rawvideo -pixel_format bgr0 -video_size {}x{} -framerate {} -i -",
                   film.size.width(), film.size.height(), film.framesPerSecond),
              ' '));
    command.append_range(outputOptions);
    platform::Pipe pixels;
    platform::Pipe complaints;
    platform::Child ffmpeg(command, platform::environment(),
                           {pixels.reader.descriptor(), -1, complaints.writer.descriptor()});
    pixels.reader = platform::PipeEnd();
    complaints.writer = platform::PipeEnd();
    bool listening = true;
    std::optional<StoryTime> drawn;
    QImage image;
    for (int frame = 0; frame < frames && listening; ++frame) {
        if (!progress(double(frame) / frames)) {
            return false;
        }
        const StoryTime position = film.positionAt(film.length() * frame / (frames - 1));
        if (std::exchange(drawn, position) != position) {
            image = film.pictureAt(position);
        }
        for (std::string_view rest(reinterpret_cast<const char*>(image.constBits()), image.sizeInBytes());
             !rest.empty() && listening;) {
            const auto written = pixels.writer.write(rest);
            listening = written.has_value();
            rest.remove_prefix(written.value_or(0));
        }
    }
    pixels.writer = platform::PipeEnd();
    if (ffmpeg.wait() != 0) {
        std::string reason(1000, 0);
        reason.resize(complaints.reader.read(reason).value_or(0));
        fail("ffmpeg could not write the animation: {}", trimmed(reason));
    }
    return true;
}

/// With one palette from a sample of frames. Made in the same pass, it would hold every frame in memory.
bool writeGif(const Film& film, const Path& file, const Progress& progress) {
    const platform::ScratchFolder scratch;
    const Path palette = scratch.path() / "palette.png";
    std::vector<std::string> options{"-i", palette.string()};
    options.append_range(optionsFor("-lavfi paletteuse=dither=none:diff_mode=rectangle -f gif", file));
    return encode(film, std::min(framesIn(film), 24), optionsFor("-vf palettegen -update 1", palette),
                  [&](double done) { return progress(done / 10); }) &&
           encode(film, framesIn(film), options, [&](double done) { return progress(0.1 + (done * 0.9)); });
}

} // namespace

double Film::length() const {
    return seconds.value_or(analysis::toSeconds(span.end - span.start) + heldSeconds);
}

StoryTime Film::positionAt(double second) const {
    const double moving = length() - (seconds ? std::min(heldSeconds, length() / 4) : heldSeconds);
    if (second >= moving) {
        return span.end;
    }
    return span.start + analysis::fromSeconds(analysis::toSeconds(span.end - span.start) * second / moving);
}

bool writeMp4(const Film& film, const Path& file, const Progress& progress) {
    return encode(
        film, framesIn(film),
        optionsFor("-c:v libx264 -preset veryfast -crf 20 -pix_fmt yuv420p -movflags +faststart -f mp4", file),
        progress);
}

Film filmOf(const Export& request) {
    const bool gif = request.format() == "gif";
    Slide slide = request.slide;
    slide.transparent = false;
    if (!gif) {
        slide.size = {slide.size.width() / 2 * 2, slide.size.height() / 2 * 2};
    }
    const StoryTime length = slide.scene().length();
    const std::shared_ptr picture = findView(slide.view).picture(false);
    return {.size = slide.size,
            .span = {request.from.value_or(StoryTime()), std::min(request.to.value_or(length), length)},
            .pictureAt =
                [slide, picture](StoryTime position) mutable {
                    slide.position = position;
                    return slide.image(*picture);
                },
            .seconds = request.seconds,
            .framesPerSecond = gif ? 15 : 30};
}

bool writeAnimation(const Export& request, const Path& file, const Progress& progress) {
    const Film film = filmOf(request);
    if (film.span.start >= film.span.end) {
        fail("The in point, {:.1f} s, must come before the out point, {:.1f} s.", analysis::toSeconds(film.span.start),
             analysis::toSeconds(film.span.end));
    }
    if (film.length() > longestAnimationSeconds) {
        fail("An animation may last {} s, and this one would last {:.0f} s. Give it a length.", longestAnimationSeconds,
             film.length());
    }
    return request.format() == "gif" ? writeGif(film, file, progress) : writeMp4(film, file, progress);
}

} // namespace crossings::ui
