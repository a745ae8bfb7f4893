<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-crossings">
    <comment>Crossings recording</comment>
    <icon name="crossings"/>
    <glob pattern="*.crossings"/>
  </mime-type>
</mime-info>
