// elfutils, loaded with dlopen on first use. Linking it would slow every process's start-up, and
// its symbols and zlib's would interpose the program's own.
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

// Null if libdw is not installed. The first call takes the loader lock, so hold no other lock.
const Libdw* libdw();

}  // namespace hipcheck
