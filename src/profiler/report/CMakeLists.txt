file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(coalesce_report STATIC ${sources})
target_link_libraries(coalesce_report PUBLIC coalesce_analysis PRIVATE coalesce_recording_io)
target_include_directories(coalesce_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
set_target_properties(coalesce_report PROPERTIES UNITY_BUILD ON)

# The page, with its style and scripts in it, becomes one string in the program.
foreach(part page.html style.css elements.js address.js lanes.js banks.js padding.js code.js edits.js
             kernels.js report.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/${part})
  file(READ html/${part} ${part})
endforeach()
string(CONFIGURE "${page.html}" page @ONLY)
file(CONFIGURE OUTPUT html_page.hpp @ONLY CONTENT
  "#pragma once\n#include <string_view>\nconstexpr std::string_view html_page = R\"html(@page@)html\";\n")
