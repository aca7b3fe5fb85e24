# Reads a study as CSV, and prints the mean CPU seconds of a mixed model for one of its features.
study <- read.csv(file("stdin"))
units <- intersect(c("session", "topic", "page", "host"), names(study))
terms <- c("factor(group) * x", "(x | participant)", paste0("(1 | ", units, ")"))
seconds <- sapply(grep("^x", names(study), value = TRUE), function(feature) {
  study$x <- study[[feature]]
  sum(system.time(lme4::glmer(reformulate(terms, "grade"), study, binomial))[1:2])
})
cat(mean(seconds))
