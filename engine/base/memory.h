#pragma once

#include "base/units.h"

#include <array>
#include <new>
#include <string>

/// Every `new` is charged to the account of the thread that calls it, so no operator can forget to count a buffer.
/// A large allocation that does not fit throws at once. Small ones never throw, since destructors make them too; the
/// next `checkpoint` finds them.
namespace crossings::memory {

/// In the words of the JVM's error.
class OutOfMemory : public std::bad_alloc {
public:
    explicit OutOfMemory(const std::string& cause);
    const char* what() const noexcept override { return message_.data(); }

private:
    std::array<char, 320> message_{};
};

/// Thrown through the making of a batch, for whoever set its budget to try again with fewer rows.
class BatchTooLarge : public std::bad_alloc {};

/// What one JVM of the cluster, a driver or an executor, may take of this process.
class Account {
public:
    struct Terms {
        std::string owner;   ///< As an error names it: "the driver".
        std::string setting; ///< The one that gives it more.
        Bytes configured = 0;
        Bytes limit = 0;
        int threads = 1;
    };

    explicit Account(Terms agreed);
    Account(const Account&) = delete;
    Account& operator=(const Account&) = delete;
    ~Account();

    Bytes used() const;

    const Terms terms;
    const std::uint32_t serial; ///< Marks its allocations, which may outlive it.
};

/// Charges this thread's allocations to `account` while it lives; with null, to nobody.
class Charging {
public:
    explicit Charging(const Account* account);
    Charging(const Charging&) = delete;
    Charging& operator=(const Charging&) = delete;
    ~Charging();

private:
    const Account* before_;
    Bytes budgetBefore_;
};

/// While it lives, this thread may take only `batchBytes` more. It must not be held across a `co_yield`.
class BatchBudget {
public:
    /// One row cannot be split, and so has no budget.
    explicit BatchBudget(std::size_t rows);
    BatchBudget(const BatchBudget&) = delete;
    BatchBudget& operator=(const BatchBudget&) = delete;
    ~BatchBudget();

    /// Whether twice the rows would have fitted with ease.
    bool isRoomy() const;

private:
    Bytes start_;
    Bytes before_;
};

/// The most that one batch of this thread should weigh.
Bytes batchBytes();
/// Whether a buffer of this size could still be grown or copied. If not, it is time to spill it.
bool hasRoomToDouble(Bytes held);
/// For memory that was reserved with no account, as it comes into use. It stays charged while the account lives.
void chargeForGood(Bytes bytes);
/// Throws if small allocations have passed a limit.
void check();

} // namespace crossings::memory
