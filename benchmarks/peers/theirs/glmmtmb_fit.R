# Time glmmTMB on a table whose columns x0, x1, ... are the model matrix.
suppressMessages(library(glmmTMB))
table <- read.csv(commandArgs(trailingOnly = TRUE))
terms <- c(grep("^x", names(table), value = TRUE), "(1|subject)", "(1|gallery_location)", "(1|probe_location)")
time <- system.time(fit <- glmmTMB(reformulate(terms, "verified", intercept = FALSE), table, binomial))
cat(sprintf('{"seconds": %f, "log_likelihood": %f}\n', time[["elapsed"]], logLik(fit)))
