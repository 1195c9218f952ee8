# find_package(hipcheck) provides
#   hipcheck::hipcheck      the command
#   hipcheck::annotations   the folder of <hipcheck/hipcheck.h>; nothing is linked
#   hipcheck_add_test       add_test, with the command run under hipcheck

include("${CMAKE_CURRENT_LIST_DIR}/hipcheckTargets.cmake")

# hipcheck_add_test(NAME name [OPTIONS flag...] [WORKING_DIRECTORY folder] COMMAND program [argument...])
# As for add_test, the program may be the name of an executable target.
function(hipcheck_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;WORKING_DIRECTORY" "OPTIONS;COMMAND")
  if(NOT DEFINED arg_NAME OR NOT DEFINED arg_COMMAND OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: hipcheck_add_test(NAME name [OPTIONS flag...] "
                        "[WORKING_DIRECTORY folder] COMMAND program [argument...])")
  endif()
  list(GET arg_COMMAND 0 program)
  if(TARGET "${program}")
    string(LENGTH "${program}" length)
    string(SUBSTRING "${arg_COMMAND}" ${length} -1 arguments) # list() would split escaped semicolons
    set(arg_COMMAND "$<TARGET_FILE:${program}>${arguments}")
  endif()
  add_test(NAME "${arg_NAME}" COMMAND hipcheck::hipcheck ${arg_OPTIONS} -- ${arg_COMMAND}
    WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}")
endfunction()
