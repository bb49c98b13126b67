# Stands for every standard module that is written in C. All of its members are foreign.
