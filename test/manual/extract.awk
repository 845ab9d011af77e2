# Writes the Nth C++ example of each PAGE.md to FOLDER/PAGE_N.inc, for the manual's test to include.
#
#   awk -v folder=FOLDER -f extract.awk PAGE.md...

FNR == 1 {
  page = FILENAME
  gsub(/^.*\/|\.md$/, "", page)
  count = 0
}

/^```cpp$/ {
  example = folder "/" page "_" ++count ".inc"
  printf "#line %d \"%s\"\n", FNR + 1, FILENAME > example
  next
}

/^```$/ && example {
  close(example)
  example = ""
}

example { print > example }
