# Writes answers_from_r.json: what pROC and ROCR say about examples/breast_cancer.csv.
# From the project's root:  Rscript tests/data/answers_from_r.R
# R, for instance:  micromamba create -p DIR -c conda-forge r-base r-proc r-rocr r-jsonlite
suppressMessages({library(pROC); library(ROCR); library(jsonlite)})

rows <- read.csv("examples/breast_cancer.csv")
classes <- c("benign", "malignant")
models <- c("logistic", "forest", "neighbours")
curves <- sapply(models, function(m) roc(rows$diagnosis, rows[[m]], levels = classes, direction = "<"),
                 simplify = FALSE)
measured <- c("acc", "err", "tpr", "fpr", "tnr", "fnr", "ppv", "npv", "pcfall", "pcmiss", "rpp",
              "rnp", "phi", "mi", "chisq", "odds", "lift", "f", "cost", "sar")

answers <- function(model) {
  curve <- curves[[model]]
  predicted <- prediction(rows[[model]], as.integer(rows$diagnosis == "malignant"))
  heights <- function(measure) unname(performance(predicted, measure)@y.values[[1]])
  partial <- function(focus) {
    as.numeric(auc(curve, partial.auc = c(1, 0.8), partial.auc.focus = focus, partial.auc.correct = TRUE))
  }
  cutoffs <- predicted@cutoffs[[1]]
  some <- unique(round(seq(1, length(cutoffs), length.out = 12)))
  list(
    auc = as.numeric(auc(curve)),
    variance = var(curve, method = "delong"),
    interval = as.numeric(ci.auc(curve, method = "delong"))[c(1, 3)],
    partial_fpr = partial("specificity"),
    partial_tpr = partial("sensitivity"),
    youden = round(unlist(coords(curve, "best", ret = c("tp", "fp"))[1, ])),
    rmse = heights("rmse"),
    hull_tpr = heights("rch"),
    points = some - 1,
    measures = sapply(measured, function(measure) heights(measure)[some], simplify = FALSE)
  )
}

paired <- function(pair) {
  test <- roc.test(curves[[pair[1]]], curves[[pair[2]]], method = "delong", paired = TRUE)
  list(model = pair[1], other = pair[2], z = test$statistic[[1]], p_value = test$p.value)
}

write_json(
  list(
    versions = sapply(c("pROC", "ROCR"), function(p) as.character(packageVersion(p)), simplify = FALSE),
    models = sapply(models, answers, simplify = FALSE),
    paired = combn(models, 2, paired, simplify = FALSE)
  ),
  "tests/data/answers_from_r.json", auto_unbox = TRUE, digits = NA, na = "string", pretty = TRUE
)
