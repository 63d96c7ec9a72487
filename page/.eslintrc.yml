root: true
extends: eslint:recommended
env: { browser: true, es6: true }
parserOptions: { ecmaVersion: 2020 }
rules:
  # The files are joined into one script. tsc sees them together, and checks the names that they share.
  no-undef: off
  no-unused-vars: [error, { vars: local }]
  eqeqeq: error
  prefer-const: error
  # Text from the fabric must never be parsed as markup.
  no-restricted-properties: [error, { property: innerHTML }, { property: outerHTML }, { property: insertAdjacentHTML }]
