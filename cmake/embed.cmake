# Compiles the files of `folder` that match `pattern` into `target`, so that takt needs no files
# beside it. `header` declares the result: an array `type`s of `struct type`, each with a name and a
# text. A name is the path within the folder, without a closing ".json".
function(embed_files target folder pattern header type)
  set(folder ${PROJECT_SOURCE_DIR}/${folder})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/${pattern})
  set(arrays "")
  set(entries "")
  foreach(file ${files})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${file})
    string(REGEX REPLACE "\\.json$" "" name ${file})
    string(MAKE_C_IDENTIFIER text_${name} array)
    file(READ ${folder}/${file} hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    string(APPEND arrays "static const unsigned char ${array}[] = {${bytes}0};\n")
    string(APPEND entries "    {\"${name}\", (const char *)${array}},\n")
  endforeach()
  set(output ${PROJECT_BINARY_DIR}/${type}s.c)
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "@header@"
@arrays@
const struct @type@ @type@s[] = {
@entries@    {0, 0},
};
]])
  target_sources(${target} PRIVATE ${output})
endfunction()
