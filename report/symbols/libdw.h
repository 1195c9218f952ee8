// elfutils, loaded privately on first need: linking it would cost every process time at start-up
// and put its symbols, and zlib's, in front of the program's own.
#pragma once
#include <elfutils/libdw.h>
#include <libelf.h>

namespace hipcheck {

#define HIPCHECK_LIBDW_FUNCTIONS(F) \
  F(dwarf_aggregate_size)           \
  F(dwarf_attr)                     \
  F(dwarf_attr_integrate)           \
  F(dwarf_begin_elf)                \
  F(dwarf_child)                    \
  F(dwarf_cu_info)                  \
  F(dwarf_end)                      \
  F(dwarf_filesrc)                  \
  F(dwarf_formref_die)              \
  F(dwarf_formstring)               \
  F(dwarf_formudata)                \
  F(dwarf_get_units)                \
  F(dwarf_getlocation)              \
  F(dwarf_getlocations)             \
  F(dwarf_getsrc_die)               \
  F(dwarf_getsrcfiles)              \
  F(dwarf_haspc)                    \
  F(dwarf_linecol)                  \
  F(dwarf_lineno)                   \
  F(dwarf_linesrc)                  \
  F(dwarf_ranges)                   \
  F(dwarf_siblingof)                \
  F(dwarf_tag)                      \
  F(elf_begin)                      \
  F(elf_cntl)                       \
  F(elf_end)                        \
  F(elf_version)

struct Libdw {
#define HIPCHECK_MEMBER(name) decltype(&::name) name;
  HIPCHECK_LIBDW_FUNCTIONS(HIPCHECK_MEMBER)
#undef HIPCHECK_MEMBER
};

// Null if it is not installed. The first call takes the loader's lock, so hold no other.
const Libdw* libdw();

}  // namespace hipcheck
