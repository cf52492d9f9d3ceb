"""Files of translations and terms, for `import`, `export` and `glossaries`."""
