"""fastroc"""
