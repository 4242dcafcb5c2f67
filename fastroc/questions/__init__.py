"""What a `Roc` can be asked, by topic. Plots rest on these, and `Roc` adds the plots."""
