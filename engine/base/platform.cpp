#include "base/platform.h"

#include "base/text.h"

#include <atomic>
#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <glob.h>
#include <malloc.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace crossings::platform {
namespace {

namespace fs = std::filesystem;

std::atomic<bool> interruptSeen = false;
constexpr std::string_view scratchPrefix = "crossings-scratch-";

std::vector<char*> pointersTo(std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (auto& string : strings) {
        pointers.push_back(string.data());
    }
    pointers.push_back(nullptr);
    return pointers;
}

struct Launch {
    char** arguments;
    char** environment;
    std::span<int> descriptors;
    pid_t parent;
    const char* workingFolder; ///< Empty for ours.
    volatile int error = 0;    ///< written by the child
};

/// Runs in the child while it still shares our memory, so it makes system calls only.
[[noreturn, gnu::noinline]] void becomeChild(Launch& launch) {
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != launch.parent) {
        _exit(127);
    }
    const int count = static_cast<int>(launch.descriptors.size());
    for (int& source : launch.descriptors) { // out of the way first, so that no target overwrites a source
        source = fcntl(source < 0 ? open("/dev/null", O_RDWR) : source, F_DUPFD, count);
    }
    for (int target = 0; target < count; ++target) {
        dup2(launch.descriptors[target], target);
    }
    closefrom(count);
    if (launch.workingFolder[0] == '\0' || chdir(launch.workingFolder) == 0) {
        execve(launch.arguments[0], launch.arguments, launch.environment);
    }
    launch.error = errno;
    _exit(127);
}

int lockPath(const Path& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

/// A process id says nothing about another machine that shares the folder.
std::string onThisHost(std::string_view prefix) {
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    return text("{}{:08x}-", prefix, std::uint32_t(std::hash<std::string_view>()(host.data())));
}

std::optional<Bytes> residentIn(const Path& statm) {
    std::ifstream sizes(statm);
    Count total = 0;
    Count resident = 0;
    return sizes >> total >> resident && resident > 0 ? std::optional(resident * sysconf(_SC_PAGESIZE)) : std::nullopt;
}

/// The number that follows `name` in a table of the kernel's; with no name, the first.
std::optional<Bytes> figureIn(const Path& file, std::string_view name = {}) {
    std::ifstream table(file);
    for (std::string word; !name.empty() && table >> word && word != name;) {
    }
    Bytes figure = 0;
    return table >> figure ? std::optional(figure) : std::nullopt;
}

/// False if the time ran out first.
bool removeUntil(const Path& path, Clock::time_point deadline) {
    std::error_code error;
    if (fs::is_directory(fs::symlink_status(path, error))) {
        for (fs::directory_iterator entry(path, error); entry != fs::directory_iterator(); entry.increment(error)) {
            if (Clock::now() > deadline || !removeUntil(entry->path(), deadline)) {
                return false;
            }
        }
    }
    fs::remove(path, error);
    return true;
}

/// The shell ends at once and leaves rm behind, so there is no child to wait for. False if it could not start.
bool removeInBackground(const Path& path) {
    std::vector<std::string> command{"/bin/sh", "-c", R"(command -p rm -rf -- "$0" <&- >&- 2>&- &)", path.string()};
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addclosefrom_np(&actions, 0);
    pid_t shell = 0;
    const int error = posix_spawn(&shell, "/bin/sh", &actions, &attributes, pointersTo(command).data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error == 0 && waitpid(shell, nullptr, 0) == shell;
}

std::optional<std::size_t> moved(ssize_t result) {
    if (result > 0) {
        return result;
    }
    return result < 0 && (errno == EAGAIN || errno == EINTR) ? std::optional(0UZ) : std::nullopt;
}

} // namespace

Duration threadCpuTime() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return std::chrono::seconds(now.tv_sec) + Duration(now.tv_nsec);
}

Bytes availableMemory() {
    Bytes available = figureIn("/proc/meminfo", "MemAvailable:").value_or(GiB) * KiB;
    std::string group;
    std::getline(std::ifstream("/proc/self/cgroup"), group);
    const Path root = "/sys/fs/cgroup";
    for (Path folder = root / Path(group.starts_with("0::") ? group.substr(3) : "").relative_path();
         folder != root.parent_path(); folder = folder.parent_path()) {
        if (const auto most = figureIn(folder / "memory.max")) {
            available = std::min(available, *most - figureIn(folder / "memory.stat", "anon").value_or(0));
        }
    }
    return available;
}

Bytes residentBytes() {
    return residentIn("/proc/self/statm").value_or(0);
}

std::size_t allocatedSize(void* block) {
    return malloc_usable_size(block);
}

Path executable() {
    return std::filesystem::read_symlink("/proc/self/exe");
}

std::optional<Path> findProgram(const Path& name) {
    for (const std::string& folder : split(name.has_parent_path() ? "." : environment()["PATH"], ':')) {
        if (const Path found = std::filesystem::absolute(folder / name);
            access(found.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(found)) {
            return found.lexically_normal();
        }
    }
    return std::nullopt;
}

int coreCount() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::string describeMachine() {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
        if (line.starts_with("model name")) {
            return text("{}, {}", trimmed(line.substr(line.find(':') + 1)), showCount(coreCount(), "core"));
        }
    }
    return showCount(coreCount(), "core");
}

bool isTerminal(int descriptor) {
    return isatty(descriptor) == 1;
}

bool hasDisplay() {
    auto variables = environment();
    return !variables["DISPLAY"].empty() || !variables["WAYLAND_DISPLAY"].empty();
}

std::vector<Path> glob(const std::string& pattern) {
    glob_t found{};
    std::vector<Path> paths;
    if (::glob(pattern.c_str(), GLOB_BRACE, nullptr, &found) == 0) {
        paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    }
    globfree(&found);
    return paths;
}

Path escapedForGlob(const Path& path) {
    std::string pattern;
    for (const char letter : path.string()) {
        if (std::string_view("*?[]{}\\").contains(letter)) {
            pattern += '\\';
        }
        pattern += letter;
    }
    return pattern;
}

std::map<std::string, std::string> environment() {
    std::map<std::string, std::string> variables;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view pair = *entry;
        if (const auto equals = pair.find('='); equals != std::string_view::npos) {
            variables.emplace(pair.substr(0, equals), pair.substr(equals + 1));
        }
    }
    return variables;
}

void catchInterrupts() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        std::signal(number, [](int) { interruptSeen = true; });
    }
}

bool interrupted() {
    return interruptSeen;
}

PipeEnd& PipeEnd::operator=(PipeEnd&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
}

PipeEnd::~PipeEnd() {
    if (descriptor_ >= 0) {
        close(descriptor_);
    }
}

void PipeEnd::stopBlocking() const {
    fcntl(descriptor_, F_SETFL, O_NONBLOCK);
}

std::optional<std::size_t> PipeEnd::read(std::span<char> into) const {
    return moved(::read(descriptor_, into.data(), into.size()));
}

std::optional<std::size_t> PipeEnd::write(std::string_view bytes) const {
    return moved(::write(descriptor_, bytes.data(), bytes.size()));
}

Pipe::Pipe() {
    std::signal(SIGPIPE, SIG_IGN); // a reader that died is an error to report, not a reason to die too
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
        fail("Cannot make a pipe: {}", std::strerror(errno));
    }
    reader = PipeEnd(ends[0]);
    writer = PipeEnd(ends[1]);
    fcntl(ends[1], F_SETPIPE_SZ, 256 * KiB);
}

void waitForPipes(std::initializer_list<const PipeEnd*> readers, const PipeEnd* writer, Duration timeout) {
    std::vector<pollfd> wanted;
    wanted.reserve(readers.size() + 1);
    for (const PipeEnd* reader : readers) {
        wanted.push_back({.fd = reader->descriptor(), .events = POLLIN});
    }
    if (writer != nullptr) {
        wanted.push_back({.fd = writer->descriptor(), .events = POLLOUT});
    }
    poll(wanted.data(), wanted.size(), static_cast<int>(toMilliseconds(timeout)));
}

Child::Child(const std::vector<std::string>& command, const std::map<std::string, std::string>& environment,
             const std::vector<int>& descriptors, const Path& workingFolder) {
    auto arguments = command;
    auto sources = descriptors;
    std::vector<std::string> variables;
    variables.reserve(environment.size());
    for (const auto& [name, value] : environment) {
        variables.push_back(text("{}={}", name, value));
    }
    auto argumentPointers = pointersTo(arguments);
    auto variablePointers = pointersTo(variables);
    Launch launch{argumentPointers.data(), variablePointers.data(), sources, getpid(), workingFolder.c_str()};
    // As posix_spawn does, which cannot ask for the death signal; fork would copy the window's page tables.
    pid_ = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork, bugprone-unsafe-functions)
    if (pid_ == 0) {
        becomeChild(launch); // NOLINT(clang-analyzer-unix.Vfork)
    }
    if (const int error = pid_ < 0 ? errno : launch.error; error != 0) {
        if (pid_ > 0) {
            waitpid(pid_, nullptr, 0);
        }
        fail("Cannot start {}: {}", command.front(), std::strerror(error));
    }
}

Child::~Child() {
    kill();
    while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
    }
}

// The child is reaped by the destructor alone, so until then its id cannot pass to another process.
void Child::kill() {
    ::kill(-pid_, SIGKILL);
}

void Child::terminate() const {
    ::kill(-pid_, SIGTERM);
}

void Child::interrupt() const {
    ::kill(pid_, SIGINT);
}

std::optional<int> Child::look(int options) const {
    siginfo_t info{};
    if (waitid(P_PID, pid_, &info, WEXITED | WNOWAIT | options) != 0 || info.si_pid == 0) {
        return std::nullopt;
    }
    return info.si_code == CLD_EXITED ? info.si_status : -info.si_status;
}

std::optional<int> Child::status() {
    return look(WNOHANG);
}

int Child::wait() {
    return look(0).value_or(-SIGKILL);
}

std::optional<Bytes> Child::residentBytes() const {
    return residentIn(text("/proc/{}/statm", pid_));
}

std::string signalName(int signal) {
    return text("signal {}, {}", signal, strsignal(signal));
}

void swapPaths(const Path& one, const Path& other) {
    if (renameat2(AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), RENAME_EXCHANGE) != 0) {
        fail("Cannot replace {}: {}", other.string(), std::strerror(errno));
    }
}

void syncToDisk(const Path& file) {
    const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    fsync(descriptor);
    close(descriptor);
}

void removeTree(const Path& path) noexcept {
    if (!removeUntil(path, Clock::now() + std::chrono::milliseconds(100)) && !removeInBackground(path)) {
        removeUntil(path, Clock::time_point::max());
    }
}

std::string ownedName(std::string_view prefix) {
    return text("{}{}-", onThisHost(prefix), getpid());
}

void removeAbandoned(const Path& folder, std::string_view kind) {
    const std::string prefix = onThisHost(kind);
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
        const std::string name = entry.path().filename().string();
        const auto end = name.find('-', prefix.size());
        const auto owner = name.starts_with(prefix) && end != std::string::npos
                               ? parseNumber<int>(name.substr(prefix.size(), end - prefix.size()))
                               : std::nullopt;
        // The owner's id covers the instant before it takes a lock; the lock covers owners in other containers.
        if (owner > 0 && ::kill(*owner, 0) != 0 && errno == ESRCH) {
            if (const int lock = lockPath(entry); lock >= 0) {
                removeTree(entry);
                close(lock);
            }
        }
    }
}

ScratchFolder::ScratchFolder() {
    const std::string given = environment()["TMPDIR"];
    const Path parent = fs::absolute(given.empty() ? "/tmp" : given);
    removeAbandoned(parent, scratchPrefix);
    std::string name = (parent / (ownedName(scratchPrefix) + "XXXXXX")).string();
    if (mkdtemp(name.data()) == nullptr) {
        fail("Cannot make a scratch folder in {}: {}. Set TMPDIR to another place.", parent.string(),
             std::strerror(errno));
    }
    path_ = name;
    lock_ = lockPath(path_);
}

ScratchFolder::~ScratchFolder() {
    removeTree(path_);
    close(lock_);
}

} // namespace crossings::platform
