// Writes the *.generated.ts modules that embed text in the bundles.
