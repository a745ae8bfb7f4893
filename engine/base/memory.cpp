#include "base/memory.h"

#include "base/platform.h"
#include "base/text.h"

#include <atomic>
#include <cstdlib>
#include <cstring>

namespace crossings::memory {
namespace {

constexpr Bytes largeAllocation = 128 * KiB;
constexpr Bytes unlimited = std::numeric_limits<Bytes>::max();
constexpr Bytes largestBatch = 32 * MiB;
/// Left to the machine's other programs, and to Python.
constexpr Bytes machineReserve = 256 * MiB;

/// An account's balance. It lives in a fixed table, since a block may be freed after its account has closed.
struct alignas(64) Ledger {
    std::atomic<std::uint32_t> serial = 0;
    std::atomic<Bytes> used = 0;
};
constinit std::array<Ledger, 1024> ledgers;
constinit std::atomic<std::uint32_t> lastSerial = 0;
constinit std::atomic<Bytes> allUsed = 0;
/// How far `allUsed` may grow before the machine is asked again.
constinit std::atomic<Bytes> cleared = 0;

struct ThreadState {
    const Account* account = nullptr;
    std::uint32_t serial = 0;
    Bytes unposted = 0; ///< Kept from the ledger for a while, so that threads do not contend for it.
    Bytes taken = 0;    ///< Less what it has freed.
    Bytes budgetEnd = unlimited;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadState thisThread;

Ledger& ledgerOf(std::uint32_t serial) {
    return ledgers[serial % ledgers.size()];
}

std::uint32_t openLedger() {
    for (std::size_t tried = 0; tried <= ledgers.size(); ++tried) {
        const std::uint32_t serial = ++lastSerial;
        if (std::uint32_t unused = 0; serial != 0 && ledgerOf(serial).serial.compare_exchange_strong(unused, serial)) {
            ledgerOf(serial).used = 0;
            return serial;
        }
    }
    fail("Too many executors are running at once.");
}

void post(std::uint32_t serial, Bytes change) {
    if (Ledger& ledger = ledgerOf(serial); serial != 0 && ledger.serial == serial) {
        ledger.used += change;
        allUsed += change;
    }
}

void note(Bytes change) {
    thisThread.taken += change;
    thisThread.unposted += change;
    if (std::abs(thisThread.unposted) >= largeAllocation) {
        post(thisThread.serial, std::exchange(thisThread.unposted, 0));
    }
}

/// What was allocated and not yet written to is still to come out of what the machine calls free.
Bytes freeOnMachine() {
    const Charging nobody(nullptr);
    const Bytes untouched = std::max<Bytes>(allUsed - platform::residentBytes(), 0);
    return platform::availableMemory() - untouched - machineReserve;
}

void admit(Bytes size) {
    if (size > thisThread.budgetEnd - std::max<Bytes>(thisThread.taken, 0)) {
        throw BatchTooLarge();
    }
    const Account& account = *thisThread.account;
    const Account::Terms& terms = account.terms;
    if (size > terms.limit - account.used()) {
        throw OutOfMemory(text("{} needs more than its {}. Raise {}, or hold less at once", terms.owner,
                               showBytes(terms.configured), terms.setting));
    }
    if (allUsed + size > cleared) {
        const Bytes free = freeOnMachine();
        if (size > free) {
            throw OutOfMemory(text("this machine has no more memory free, though {} may take {}", terms.owner,
                                   showBytes(terms.configured)));
        }
        cleared = allUsed + std::min(free, size + (64 * MiB));
    }
}

// A block's last bytes name its account, so whichever thread frees it credits the right one.
char* markOf(void* block, std::size_t blockSize) {
    return static_cast<char*>(block) + blockSize - sizeof(std::uint32_t);
}

void* allocate(std::size_t size) {
    if (size > std::size_t{1} << 56) {
        throw std::bad_alloc();
    }
    if (Bytes(size) >= largeAllocation && thisThread.account != nullptr && std::uncaught_exceptions() == 0) {
        admit(Bytes(size));
    }
    void* block = std::malloc(size + sizeof(std::uint32_t));
    if (block == nullptr) {
        throw std::bad_alloc();
    }
    const std::size_t blockSize = platform::allocatedSize(block);
    std::memcpy(markOf(block, blockSize), &thisThread.serial, sizeof(std::uint32_t));
    if (thisThread.serial != 0) {
        note(Bytes(blockSize));
    }
    return block;
}

void* allocateOrNull(std::size_t size) noexcept {
    try {
        return allocate(size);
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
}

void release(void* block) noexcept {
    if (block == nullptr) {
        return;
    }
    const std::size_t blockSize = platform::allocatedSize(block);
    std::uint32_t serial = 0;
    std::memcpy(&serial, markOf(block, blockSize), sizeof serial);
    if (serial != 0 && serial == thisThread.serial) {
        note(-Bytes(blockSize));
    } else if (serial != 0) {
        post(serial, -Bytes(blockSize));
    }
    std::free(block);
}

void switchTo(const Account* account) {
    post(thisThread.serial, std::exchange(thisThread.unposted, 0));
    thisThread.account = account;
    thisThread.serial = account != nullptr ? account->serial : 0;
}

} // namespace

OutOfMemory::OutOfMemory(const std::string& cause) {
    text("java.lang.OutOfMemoryError: Java heap space ({})", cause).copy(message_.data(), message_.size() - 1);
}

Account::Account(Terms agreed) : terms(std::move(agreed)), serial(openLedger()) {
    cleared = 0;
}

Account::~Account() {
    allUsed -= ledgerOf(serial).used;
    ledgerOf(serial).serial = 0;
}

Bytes Account::used() const {
    return ledgerOf(serial).used;
}

Charging::Charging(const Account* account)
    : before_(thisThread.account), budgetBefore_(std::exchange(thisThread.budgetEnd, unlimited)) {
    switchTo(account);
}

Charging::~Charging() {
    switchTo(before_);
    thisThread.budgetEnd = budgetBefore_;
}

// Budgets count from a positive start, so that comparing with `unlimited` cannot overflow.
BatchBudget::BatchBudget(std::size_t rows)
    : start_(thisThread.taken = std::max<Bytes>(thisThread.taken, 0)), before_(thisThread.budgetEnd) {
    thisThread.budgetEnd = rows > 1 ? start_ + batchBytes() : unlimited;
}

BatchBudget::~BatchBudget() {
    thisThread.budgetEnd = before_;
}

bool BatchBudget::isRoomy() const {
    return thisThread.taken - start_ < batchBytes() / 8;
}

Bytes batchBytes() {
    if (thisThread.account == nullptr) {
        return largestBatch;
    }
    const Account::Terms& terms = thisThread.account->terms;
    return std::clamp(terms.limit / terms.threads / 24, 256 * KiB, largestBatch);
}

bool hasRoomToDouble(Bytes held) {
    const Account* account = thisThread.account;
    return account == nullptr || 2 * held <= (account->terms.limit - account->used()) / account->terms.threads;
}

void chargeForGood(Bytes bytes) {
    if (thisThread.account != nullptr) {
        admit(bytes);
        post(thisThread.serial, bytes);
    }
}

void check() {
    if (thisThread.account != nullptr) {
        admit(0);
    }
}

} // namespace crossings::memory

void* operator new(std::size_t size) {
    return crossings::memory::allocate(size);
}

void* operator new[](std::size_t size) {
    return crossings::memory::allocate(size);
}

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    return crossings::memory::allocateOrNull(size);
}

void* operator new[](std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    return crossings::memory::allocateOrNull(size);
}

void operator delete(void* block) noexcept {
    crossings::memory::release(block);
}

void operator delete[](void* block) noexcept {
    crossings::memory::release(block);
}

void operator delete(void* block, std::size_t /*size*/) noexcept {
    crossings::memory::release(block);
}

void operator delete[](void* block, std::size_t /*size*/) noexcept {
    crossings::memory::release(block);
}
