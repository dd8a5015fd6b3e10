# What `make install` installs. takt finds its plugin from its own path, so the tree may be moved.

install(TARGETS takt DESTINATION bin)
install(TARGETS takt-plugin DESTINATION lib/takt)
install(TARGETS libtakt EXPORT takt DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY include/takt DESTINATION include)
install(EXPORT takt NAMESPACE takt:: FILE takt-config.cmake DESTINATION lib/cmake/takt)
install(FILES ${PROJECT_BINARY_DIR}/takt-config-version.cmake DESTINATION lib/cmake/takt)
install(FILES ${PROJECT_BINARY_DIR}/takt.pc DESTINATION lib/pkgconfig)
install(DIRECTORY ${manuals}/man1 DESTINATION share/man)
install(FILES ${manuals}/takt.bash DESTINATION share/bash-completion/completions RENAME takt)
install(FILES ${manuals}/takt.zsh DESTINATION share/zsh/site-functions RENAME _takt)
install(FILES README.md LICENSE DESTINATION share/doc/takt)
install(DIRECTORY docs schemas LICENSES DESTINATION share/doc/takt)
