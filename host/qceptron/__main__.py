from qceptron.cli import main

main()
