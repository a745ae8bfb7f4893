#pragma once

#include "base/files.h"

#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

/// Every call that is particular to Linux, so that a port touches one file.
namespace crossings::platform {

Duration threadCpuTime();
int coreCount();
/// What could be had without swapping, on the machine and within this process's control group.
Bytes availableMemory();
Bytes residentBytes();
/// The usable size of a block from malloc.
std::size_t allocatedSize(void* block);
Path executable();
/// As a shell would find it: a bare name on PATH.
std::optional<Path> findProgram(const Path& name);
/// The processor's name and the number of cores.
std::string describeMachine();
bool isTerminal(int descriptor);
bool hasDisplay();
/// The paths that match a shell pattern, sorted.
std::vector<Path> glob(const std::string& pattern);
/// A pattern that matches this path alone, whatever its name holds.
Path escapedForGlob(const Path& path);
std::map<std::string, std::string> environment();

/// Call first in main. After it, Ctrl-C and its kin no longer end the process, but turn `interrupted` true.
void catchInterrupts();
bool interrupted();

/// One end of a pipe.
class PipeEnd {
public:
    explicit PipeEnd(int descriptor = -1) : descriptor_(descriptor) {}
    PipeEnd(PipeEnd&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
    PipeEnd& operator=(PipeEnd&& other) noexcept;
    ~PipeEnd();

    int descriptor() const { return descriptor_; }
    void stopBlocking() const;
    /// The bytes moved, which is 0 if the call would block; nothing once the other end has closed.
    std::optional<std::size_t> read(std::span<char> into) const;
    std::optional<std::size_t> write(std::string_view bytes) const;

private:
    int descriptor_;
};

struct Pipe {
    Pipe();
    PipeEnd reader;
    PipeEnd writer;
};

/// Returns when any of `readers` has data, or `writer` (if given) has room, or the time is up.
void waitForPipes(std::initializer_list<const PipeEnd*> readers, const PipeEnd* writer, Duration timeout);

/// A process that dies, with all that it started, when this object or the thread that made it does.
class Child {
public:
    /// `descriptors[i]` becomes the child's descriptor i; -1 stands for the null device.
    Child(const std::vector<std::string>& command, const std::map<std::string, std::string>& environment,
          const std::vector<int>& descriptors, const Path& workingFolder = {});
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    /// Safe from any thread.
    void kill();
    /// Asks it and all that it started to end. Safe from any thread.
    void terminate() const;
    /// As Ctrl-C would, to it alone.
    void interrupt() const;
    /// The exit status, or minus the signal that ended it; nothing while it runs.
    std::optional<int> status();
    int wait();
    std::optional<Bytes> residentBytes() const;

private:
    std::optional<int> look(int options) const;
    int pid_ = 0;
};

std::string signalName(int signal);

/// In one step, so that neither name is ever missing.
void swapPaths(const Path& one, const Path& other);
void syncToDisk(const Path& file);
/// Removes a file or a folder of ours. What takes over a moment is left to a process that ends when it is done.
void removeTree(const Path& path) noexcept;
/// The start of a temporary name that says which process it belongs to.
std::string ownedName(std::string_view prefix);
/// Removes what has such a name in `folder`, if its process has died.
void removeAbandoned(const Path& folder, std::string_view kind);

/// A private temporary folder. Making one also removes those that a killed copy of the program left behind.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    const Path& path() const { return path_; }

private:
    Path path_;
    int lock_ = -1;
};

} // namespace crossings::platform
