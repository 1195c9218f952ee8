#include "report/symbols/module_symbols.h"

#include <dwarf.h>
#include <fmt/core.h>

#include "base/text.h"
#include "report/symbols/names.h"

namespace hipcheck {
namespace {

constexpr const char* kSystemDebugFolder = "/usr/lib/debug";

uint32_t number_attribute(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  libdw()->dwarf_formudata(libdw()->dwarf_attr(&die, name, &attribute), &number);
  return number;
}

std::string source_path(Dwarf_Die& unit, const char* file) {
  if (!file) return "";
  const char* folder = text_attribute(unit, DW_AT_comp_dir);
  const bool joined = file[0] == '/' || !folder || std::string_view(file).starts_with(folder);
  return normal_path(joined ? file : fmt::format("{}/{}", folder, file));
}

void place_at_address(Frame& frame, Dwarf_Die& unit) {
  Dwarf_Line* row = libdw()->dwarf_getsrc_die(&unit, frame.offset);
  if (!row) return;
  int line = 0;
  int column = 0;
  libdw()->dwarf_lineno(row, &line);
  libdw()->dwarf_linecol(row, &column);
  frame.file = source_path(unit, libdw()->dwarf_linesrc(row, nullptr, nullptr));
  frame.line = line;
  frame.column = column;
}

void place_at_call(Frame& frame, Dwarf_Die& unit, Dwarf_Die& call) {
  Dwarf_Files* files = nullptr;
  libdw()->dwarf_getsrcfiles(&unit, &files, nullptr);
  const uint32_t file = number_attribute(call, DW_AT_call_file);
  frame.file = source_path(unit, libdw()->dwarf_filesrc(files, file, nullptr, nullptr));
  frame.line = number_attribute(call, DW_AT_call_line);
  frame.column = number_attribute(call, DW_AT_call_column);
}

}  // namespace

ModuleSymbols::ModuleSymbols(const ModuleIdentity& module, std::span<const std::string> folders)
    : path_(module.path) {
  if (path_.find('/') == std::string::npos) return;  // generated code, or the vDSO
  if (!libdw()) {
    problem_ = "libdw.so.1 (elfutils) is not installed, so stacks have no names or lines";
    return;
  }
  find_files(module, folders);
  if (const auto& file = debug_file_ ? debug_file_ : binary_) {
    index_ = DebugIndex(file->dwarf());
    problem_.clear();
  }
}

void ModuleSymbols::find_files(const ModuleIdentity& module, std::span<const std::string> folders) {
  const std::string_view id = module.build_id;
  const std::string_view name = base_name(path_);
  std::vector<std::string> paths{path_};
  for (const std::string& folder : folders) paths.push_back(fmt::format("{}/{}", folder, name));
  problem_ = fmt::format("{} is missing, so its frames have no names or lines", path_);
  for (const std::string& path : paths) {
    auto file = ElfFile::open(path);
    if (!file) continue;
    if (id.empty() ? static_cast<uint32_t>(file->bytes()) == module.file_bytes
                   : file->build_id() == id) {
      binary_ = std::move(file);
      break;
    }
    problem_ =
        fmt::format("{} no longer matches the one that ran{}, so its frames have no names or lines",
                    path, id.empty() ? "" : fmt::format(" (build id {})", id));
  }
  if (binary_ && binary_->dwarf()) return;

  paths.clear();
  std::vector<std::string> debug_folders(folders.begin(), folders.end());
  debug_folders.emplace_back(kSystemDebugFolder);
  for (const std::string& folder : debug_folders) {
    if (id.size() <= 2) break;
    paths.push_back(fmt::format("{}/.build-id/{}/{}.debug", folder, id.substr(0, 2), id.substr(2)));
    paths.push_back(fmt::format("{}/{}.debug", folder, name));
  }
  if (const std::string link = binary_ ? binary_->debug_link() : ""; !link.empty()) {
    const std::string home = binary_->path().substr(0, binary_->path().rfind('/'));
    for (const std::string& folder : {home, home + "/.debug", kSystemDebugFolder + home}) {
      paths.push_back(fmt::format("{}/{}", folder, link));
    }
  }
  for (const std::string& path : paths) {
    if (auto file = ElfFile::open(path); file && file->dwarf() && file->build_id() == id) {
      debug_file_ = std::move(file);
      return;
    }
  }
}

std::string ModuleSymbols::symbol_name(uint64_t offset) {
  for (ElfFile* file : {debug_file_.get(), binary_.get()}) {
    if (const std::string_view name = file ? file->function_symbol(offset) : ""; !name.empty()) {
      // What follows a dot marks a compiler's copy of the function, such as .cold or .isra.0.

      return demangled(std::string(name.substr(0, name.find_first_of(".@", 1))));
    }
  }
  return "";
}

std::string ModuleSymbols::function_name(Dwarf_Die& function, uint64_t offset) {
  for (const unsigned attribute : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name}) {
    if (const char* name = text_attribute(function, attribute)) return demangled(name);
  }
  const char* plain = text_attribute(function, DW_AT_name);
  // The symbol has the scope and parameters that gcc leaves out for a static function.
  if (libdw()->dwarf_tag(&function) == DW_TAG_subprogram) {
    if (std::string name = symbol_name(offset); !name.empty()) return name;
  }
  return plain ? plain : "";
}

const std::vector<Frame>& ModuleSymbols::frames_at(uint64_t offset) {
  if (const auto known = frames_.find(offset); known != frames_.end()) return known->second;
  std::vector<Frame> frames;
  Frame frame{.module = path_, .offset = offset};
  if (std::optional<DebugScopes> found = index_.at(offset)) {
    place_at_address(frame, found->unit);
    for (auto scope = found->scopes.rbegin(); scope != found->scopes.rend(); ++scope) {
      const int tag = libdw()->dwarf_tag(&*scope);
      if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_subprogram) continue;
      frame.function = function_name(*scope, offset);
      if (tag == DW_TAG_subprogram) break;
      frames.emplace_back(frame).inlined = true;
      place_at_call(frame, found->unit, *scope);
    }
  }
  if (frame.function.empty()) frame.function = symbol_name(offset);
  frames.push_back(std::move(frame));
  return frames_[offset] = std::move(frames);
}

}  // namespace hipcheck
