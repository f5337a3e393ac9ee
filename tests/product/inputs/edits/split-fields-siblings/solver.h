#pragma once

struct Cell { float mass, heat; };
struct Wall { float width, height; };

void warm(Cell* cells);
void widen(Wall* walls);
