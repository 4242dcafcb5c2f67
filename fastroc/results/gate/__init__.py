"""The release gate: is every figure within its limits, on all rows and in every slice?"""
