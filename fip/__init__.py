"""Features and the predictors of what an adaptation will gain. Values in, values out."""
