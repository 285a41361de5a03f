# The boot images of each home, and what their builder runs.

option(SIPHON_BOOT_IMAGE "Make the boot images, and fail if a JDK's boot is not known to be safe" ON)

# For the oldest version, since siphon-use-jdk may point the home at any.
set(warm_up lib/server/siphon/WarmUp.class)
add_custom_command(OUTPUT ${home}/${warm_up} DEPENDS src/snapshot/WarmUp.java
  COMMAND ${SIPHON_JDK}/bin/javac -J-XX:TieredStopAtLevel=1 -g:none --release 17
    -d ${home}/lib/server ${PROJECT_SOURCE_DIR}/src/snapshot/WarmUp.java)
install(FILES ${home}/${warm_up} DESTINATION lib/siphon/lib/server/siphon)

set(image_names)
if(SIPHON_BOOT_IMAGE AND NOT SIPHON_SANITIZE)
  set(image_names boot layerless)
endif()

# The target boot_image<suffix>, for the home in `folder`. The further arguments make its programs.
function(add_images suffix folder)
  # An image is for one build of the JDK. A package's files keep the date of their making, so an
  # update can be older than the image: this file is rewritten whenever the JDK differs at all.
  set(stamp ${PROJECT_BINARY_DIR}/jdk${suffix}.stamp)
  add_custom_target(jdk_stamp${suffix} BYPRODUCTS ${stamp} VERBATIM
    COMMAND sh -c "stat -L -c '%n %s %Y' \"$0\" > \"$1.new\"" ${folder}/lib/modules ${stamp}
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${stamp}.new ${stamp})
  set(files ${folder}/${warm_up})
  foreach(name ${image_names})
    set(image ${folder}/lib/server/${name}.image)
    add_custom_command(OUTPUT ${image} DEPENDS ${ARGN} ${folder}/${warm_up} ${stamp}
      COMMAND ${folder}/bin/java -XX:BuildImage=${image} -version < /dev/null)
    list(APPEND files ${image})
  endforeach()
  add_custom_target(boot_image${suffix} ALL DEPENDS ${files})
endfunction()

add_images("" ${home} jvm launcher)
foreach(name ${image_names})
  install(FILES ${home}/lib/server/${name}.image DESTINATION lib/siphon/lib/server)
endforeach()

foreach(version ${other_versions})
  set(other ${PROJECT_BINARY_DIR}/${version}/jdk)
  add_custom_command(OUTPUT ${other}/${warm_up} DEPENDS ${home}/${warm_up}
    COMMAND ${CMAKE_COMMAND} -E copy ${home}/${warm_up} ${other}/${warm_up})
  add_images(_${version} ${other} ${other}/lib/server/libjvm.so ${other}/bin/java)
endforeach()
