set_source_files_properties(stack/frames.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fomit-frame-pointer")

foreach(bytes 136 1032)
  add_library(stack_plugin_${bytes} MODULE stack/plugin.S)
  set_target_properties(stack_plugin_${bytes} PROPERTIES LINKER_LANGUAGE C)
  target_compile_definitions(stack_plugin_${bytes} PRIVATE FRAME_BYTES=${bytes})
  target_compile_definitions(unit_stack PRIVATE PLUGIN_${bytes}="$<TARGET_FILE:stack_plugin_${bytes}>")
  add_dependencies(unit_stack stack_plugin_${bytes})
endforeach()
