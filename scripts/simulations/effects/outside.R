# Usage: Rscript outside.R TASK FILE... It prints a CSV table with the rows of all the files.

# A mixed model for each feature, with Wald's test of the terms that a question is about.
# Sessions, topics, pages and hosts get random intercepts, as far as the study has them.
mixed <- function(study, formula, terms) {
  units <- intersect(c("session", "topic", "page", "host"), names(study))
  formula <- update(formula, paste(". ~ . +", paste0("(1 | ", units, ")", collapse = " + ")))
  rows <- lapply(grep("^x", names(study), value = TRUE), function(feature) {
    study$x <- study[[feature]]
    started <- proc.time()
    fit <- lme4::glmer(formula, study, binomial)
    tested <- grep(terms, names(lme4::fixef(fit)))
    estimates <- lme4::fixef(fit)[tested]
    chi_square <- estimates %*% solve(as.matrix(vcov(fit))[tested, tested], estimates)
    data.frame(
      p_value = pchisq(chi_square[1], length(tested), lower.tail = FALSE),
      seconds = sum((proc.time() - started)[1:2])
    )
  })
  do.call(rbind, rows)
}

preference <- function(study) {
  mixed(study, grade ~ factor(group) * x + (x | participant), ":x$")
}

rate <- function(study) {
  mixed(study, grade ~ factor(group) + (1 | participant), "group")
}

# The marginal slope of x0 in group 0: by glm if the outcome is binary, and else by clm.
slope <- function(study) {
  first <- study[study$group == 0, ]
  if (max(first$grade) > 1) {
    return(data.frame(slope = ordinal::clm(factor(grade) ~ x0, data = first)$beta, error = NA))
  }
  fit <- glm(grade ~ x0, binomial, first)
  covariance <- sandwich::vcovCL(fit, cluster = first[c("participant", "page")])
  data.frame(slope = coef(fit)[["x0"]], error = sqrt(covariance["x0", "x0"]))
}

arguments <- commandArgs(trailingOnly = TRUE)
task <- get(arguments[1])
rows <- suppressMessages(suppressWarnings(lapply(arguments[-1], function(file) task(read.csv(file)))))
write.csv(do.call(rbind, rows), row.names = FALSE)
