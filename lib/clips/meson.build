# Not in the library, which a board loads whether or not it saves clips.
clips_dep = declare_dependency(dependencies: npu_dep,
  link_with: static_library('clips', 'clip_cutter.cpp', 'clip_folder.cpp', 'event_choice.cpp',
    dependencies: npu_dep, gnu_symbol_visibility: 'hidden'))
