<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.slashdesk.Slashdesk</id>
  <name>Slashdesk</name>
  <summary>Run the prompts of MCP servers as slash commands</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      Slashdesk is a desktop chat that lists the prompts of any MCP server as slash commands and completes their
      arguments. You read exactly what a server wrote before a model does.
    </p>
  </description>
  <launchable type="desktop-id">slashdesk.desktop</launchable>
  <provides><binary>slashdesk</binary></provides>
  <content_rating type="oars-1.1"/>
</component>
