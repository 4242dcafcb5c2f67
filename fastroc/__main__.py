from fastroc.cli import start

start()
