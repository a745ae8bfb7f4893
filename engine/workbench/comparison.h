#pragma once

#include "heap/heap.h"
#include "trace/inbox.h"

/// The format workbench: one record in each format, weighed and timed alone and as many copies.
namespace crossings::workbench {

/// Reports the record as it lives, and in each format that the engine writes. Python reports pickle itself.
void compareFormats(const heap::Mutator& source, heap::Ref record, Count copies, trace::Inbox& inbox);

} // namespace crossings::workbench
