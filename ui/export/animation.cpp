#include "ui/export/animation.h"

#include "base/installation.h"
#include "base/platform.h"
#include "base/text.h"

namespace crossings::ui {
namespace {

using analysis::StoryTime;

struct Clip {
    Slide slide;
    StoryTime from;
    StoryTime to;
    int framesPerSecond;
};

/// False if cancelled.
bool encode(Clip clip, int frames, const std::vector<std::string>& outputOptions, const Progress& progress) {
    std::vector<std::string> command{installation::program("ffmpeg").string()};
    command.append_range(
        split(text("-loglevel error -y -f rawvideo -pixel_format bgr0 -video_size {}x{} -framerate {} -i -",
                   clip.slide.size.width(), clip.slide.size.height(), clip.framesPerSecond),
              ' '));
    command.append_range(outputOptions);
    platform::Pipe pixels;
    platform::Pipe complaints;
    platform::Child ffmpeg(command, platform::environment(),
                           {pixels.reader.descriptor(), -1, complaints.writer.descriptor()});
    pixels.reader = platform::PipeEnd();
    complaints.writer = platform::PipeEnd();
    const auto picture = findView(clip.slide.view).picture(false);
    bool listening = true;
    for (int frame = 0; frame < frames && listening; ++frame) {
        if (!progress(double(frame) / frames)) {
            return false;
        }
        clip.slide.position =
            frame + 1 == frames
                ? clip.to
                : clip.from + analysis::fromSeconds(analysis::toSeconds(clip.to - clip.from) * frame / (frames - 1));
        const QImage image = clip.slide.image(*picture);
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

} // namespace

bool writeAnimation(const Export& request, const Path& file, const Progress& progress) {
    const bool gif = request.format() == "gif";
    const StoryTime length = request.slide.scene().length();
    Clip clip{request.slide, request.from.value_or(StoryTime()), std::min(request.to.value_or(length), length),
              gif ? 15 : 30};
    if (clip.from >= clip.to) {
        fail("The in point, {:.1f} s, must come before the out point, {:.1f} s.", analysis::toSeconds(clip.from),
             analysis::toSeconds(clip.to));
    }
    const double seconds = request.seconds.value_or(analysis::toSeconds(clip.to - clip.from));
    if (seconds > longestAnimationSeconds) {
        fail("An animation may last {} s, and this one would last {:.0f} s. Give it a length.", longestAnimationSeconds,
             seconds);
    }
    const int frames = std::max(int(std::lround(seconds * clip.framesPerSecond)), 2);
    clip.slide.transparent = false;
    const std::string target = "file:" + std::filesystem::absolute(file).string();
    const auto options = [](std::string_view words, std::vector<std::string> before, const std::string& last) {
        before.append_range(split(words, ' '));
        before.push_back(last);
        return before;
    };
    if (!gif) {
        clip.slide.size = {clip.slide.size.width() / 2 * 2, clip.slide.size.height() / 2 * 2}; // as H.264 needs
        return encode(
            clip, frames,
            options("-c:v libx264 -preset veryfast -crf 20 -pix_fmt yuv420p -movflags +faststart -f mp4", {}, target),
            progress);
    }
    // One palette from a sample of frames; made in the same pass, it would hold every frame in memory.
    const platform::ScratchFolder scratch;
    const std::string palette = (scratch.path() / "palette.png").string();
    return encode(clip, std::min(frames, 24), options("-vf palettegen -update 1", {}, palette),
                  [&](double done) { return progress(done / 10); }) &&
           encode(clip, frames,
                  options("-lavfi paletteuse=dither=none:diff_mode=rectangle -f gif", {"-i", palette}, target),
                  [&](double done) { return progress(0.1 + (done * 0.9)); });
}

} // namespace crossings::ui
