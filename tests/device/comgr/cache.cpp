// HIP compiles its copy and fill kernels in every process, which takes most of a short test's time.
// This library stands in front of libamd_comgr, under its soname, and remembers the results on
// disk. All other functions are found in the real library, which is this one's dependency.
#include <amd_comgr.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace {

struct Item {
  amd_comgr_data_kind_t kind;
  std::string name;
  std::string bytes;
};

// comgr's getters report the size when given no buffer.
template <class Getter>
std::string fetch(Getter get) {
  size_t size = 0;
  get(&size, nullptr);
  std::string bytes(size, '\0');
  get(&size, bytes.data());
  return bytes;
}

std::vector<Item> items_of(amd_comgr_data_set_t set) {
  std::vector<Item> items;
  for (int number = AMD_COMGR_DATA_KIND_SOURCE; number <= AMD_COMGR_DATA_KIND_BYTES; ++number) {
    const auto kind = static_cast<amd_comgr_data_kind_t>(number);
    size_t count = 0;
    amd_comgr_action_data_count(set, kind, &count);
    for (size_t i = 0; i < count; ++i) {
      amd_comgr_data_t data;
      amd_comgr_action_data_get_data(set, kind, i, &data);
      items.push_back({kind, fetch(std::bind_front(amd_comgr_get_data_name, data)),
                       fetch(std::bind_front(amd_comgr_get_data, data))});
      amd_comgr_release_data(data);
    }
  }
  return items;
}

std::string cache_file(amd_comgr_action_kind_t action, amd_comgr_action_info_t info,
                       amd_comgr_data_set_t input) {
  std::string key = fetch(std::bind_front(amd_comgr_action_info_get_isa_name, info));
  size_t options = 0;
  amd_comgr_action_info_get_option_list_count(info, &options);
  for (size_t i = 0; i < options; ++i)
    key += fetch(std::bind_front(amd_comgr_action_info_get_option_list_item, info, i));
  const std::hash<std::string_view> hash;
  for (const Item& item : items_of(input)) key += item.name + std::to_string(hash(item.bytes));
  return SOFTHSA_CACHE_DIR "/" + std::to_string(action) + "-" + std::to_string(hash(key));
}

void save(const std::string& path, const std::vector<Item>& items) {
  const std::string draft = path + "." + std::to_string(gettid());
  std::ofstream file(draft);
  for (const auto& [kind, name, bytes] : items)
    if (!bytes.empty())  // an empty log could not be restored: amd_comgr_set_data refuses it
      file << kind << ' ' << name.size() << ' ' << bytes.size() << '\n' << name << bytes;
  if (file.flush()) std::rename(draft.c_str(), path.c_str());
}

bool restore(const std::string& path, amd_comgr_data_set_t result) {
  std::ifstream file(path);
  std::streamsize name_size = 0;
  std::streamsize size = 0;
  for (int kind = 0; file >> kind >> name_size >> size;) {
    std::string name_and_bytes(name_size + size, '\0');
    file.ignore().read(name_and_bytes.data(), name_size + size);
    amd_comgr_data_t data;
    amd_comgr_create_data(static_cast<amd_comgr_data_kind_t>(kind), &data);
    amd_comgr_set_data_name(data, name_and_bytes.c_str());
    amd_comgr_set_data(data, size, name_and_bytes.data() + name_size);
    amd_comgr_data_set_add(result, data);
    amd_comgr_release_data(data);
  }
  return file.is_open();
}

// hipRTC's sources may include files that the key knows nothing of.
bool is_cacheable(amd_comgr_action_kind_t action, amd_comgr_action_info_t info) {
  amd_comgr_language_t language = AMD_COMGR_LANGUAGE_HIP;
  amd_comgr_action_info_get_language(info, &language);
  // comgr 3 renumbered the languages after OpenCL.
  return language <= AMD_COMGR_LANGUAGE_OPENCL_2_0 &&
         action != AMD_COMGR_ACTION_ADD_PRECOMPILED_HEADERS;
}

}  // namespace

amd_comgr_status_t amd_comgr_do_action(amd_comgr_action_kind_t kind, amd_comgr_action_info_t info,
                                       amd_comgr_data_set_t input, amd_comgr_data_set_t result) {
  const auto real =
      reinterpret_cast<decltype(&amd_comgr_do_action)>(dlsym(RTLD_NEXT, "amd_comgr_do_action"));
  if (!is_cacheable(kind, info)) return real(kind, info, input, result);
  const std::string path = cache_file(kind, info, input);
  if (restore(path, result)) return AMD_COMGR_STATUS_SUCCESS;
  const amd_comgr_status_t status = real(kind, info, input, result);
  if (status == AMD_COMGR_STATUS_SUCCESS) save(path, items_of(result));
  return status;
}
