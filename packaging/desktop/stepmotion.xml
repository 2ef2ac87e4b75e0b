<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="model/step">
    <comment>STEP model</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.step"/>
    <glob pattern="*.stp"/>
    <glob pattern="*.p21"/>
  </mime-type>
  <mime-type type="model/step+zip">
    <comment>Compressed STEP model</comment>
    <glob pattern="*.stpz"/>
  </mime-type>
  <mime-type type="model/x-xbf">
    <comment>Open CASCADE assembly</comment>
    <glob pattern="*.xbf"/>
  </mime-type>
  <mime-type type="model/gltf-binary">
    <comment>glTF model</comment>
    <glob pattern="*.glb"/>
  </mime-type>
  <mime-type type="model/stl">
    <comment>STL model</comment>
    <glob pattern="*.stl"/>
  </mime-type>
  <mime-type type="model/3mf">
    <comment>3MF model</comment>
    <glob pattern="*.3mf"/>
  </mime-type>
</mime-info>
