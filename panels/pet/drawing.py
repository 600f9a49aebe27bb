"""The dog. Its parts have classes, which static/css/pet.css moves for each pose."""

from markupsafe import Markup

DOG = Markup("""
<svg class="dog" viewBox="0 0 72 64" aria-hidden="true">
  <ellipse class="shadow" cx="37" cy="61" rx="22" ry="2.5"/>
  <g class="whole">
    <path class="tail" d="M52 52c8-1 12-7 11-14"/>
    <path class="coat" d="M21 56c-1-12 2-22 12-22s15 6 19 14c2 5 2 12-4 12H25c-3 0-4-2-4-4z"/>
    <path class="patch" d="M42 43c4 0 8 3 10 6 2 5 1 11-4 11h-4c-4-4-6-17-2-17z"/>
    <path class="light" d="M25 39h13c0 7-3 13-6.5 13S25 46 25 39z"/>
    <rect class="light paw near" x="22" y="50" width="8" height="11" rx="4"/>
    <rect class="light paw far" x="33" y="50" width="8" height="11" rx="4"/>
    <rect class="light" x="44" y="56" width="10" height="5" rx="2.5"/>
    <path class="collar" d="M22.5 37q9 5 18 0"/>
    <circle class="tag" cx="31.5" cy="42.5" r="2.2"/>
    <g class="head">
      <rect class="coat" x="17" y="9" width="29" height="28" rx="13"/>
      <ellipse class="patch" cx="38" cy="20" rx="5" ry="5.5"/>
      <path class="patch ear left" d="M22 10c-7-2-12 5-11 14 .5 5 6 5 7 0 1-4 4-9 4-14z"/>
      <path class="patch ear right" d="M41 10c7-2 12 5 11 14-.5 5-6 5-7 0-1-4-4-9-4-14z"/>
      <ellipse class="light" cx="31.5" cy="29" rx="8.5" ry="6.5"/>
      <path class="tongue" d="M29 31.5h5v3a2.5 2.5 0 0 1-5 0z"/>
      <path class="mouth" d="M27 30.5q2.5 2.5 4.5-.5 2 3 4.5.5M31.5 30v-3"/>
      <ellipse class="ink" cx="31.5" cy="26.2" rx="2.8" ry="2"/>
      <g class="eyes ink"><circle cx="25.5" cy="20" r="1.9"/><circle cx="37.5" cy="20" r="1.9"/></g>
    </g>
  </g>
</svg>
""")
